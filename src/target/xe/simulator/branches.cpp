// Simulates branches. Each channel has its own instruction pointer, and a branch makes some channels wait at a later
// instruction. The thread goes on with the others. Only when none is left does it jump to the branch's JIP, which is
// the next place where channels may be waiting.

#include <algorithm>

#include "target/xe/simulator/semantics.h"
#include "target/xe/simulator/thread.h"

namespace lanewise::xe::sim {
namespace {

// Returns the active channels whose predicate holds. A branch of one channel decides for them all.
uint32_t taking(const Thread& thread, const Step& step) {
  if (step.channels() == 1) return bit(thread.predicate(step), 0) ? thread.active : 0;
  const uint32_t first = step.control().first_channel;
  require((thread.active & ~(low_bits(step.channels()) << first)) == 0, "channels outside the branch are on");
  return thread.active & thread.predicate(step) << first;
}

// Jumps to the branch's JIP if no channel is on. A thread that must follow its fused partner (see Partner in
// simulator.h) falls through instead, but the jump is checked all the same.
void skip_if_idle(Thread& thread, const Step& step) {
  if (thread.active != 0 || thread.has_channels_waiting_at(thread.next)) return;
  const uint32_t next = thread.next;
  thread.jump(step.jip);
  if (thread.is_dragged()) thread.next = next;
}

void run_if(Thread& thread, const Step& step) {
  thread.suspend(thread.active & ~taking(thread, step), step.jip);
  skip_if_idle(thread, step);
}

void run_forward(Thread& thread, const Step& step) {
  thread.suspend(taking(thread, step), step.uip);
  skip_if_idle(thread, step);
}

// Returns whether a thread whose channels have all left a loop goes round once more, to follow its fused partner. Loops
// nested inside that extra iteration get no extra one of their own, which keeps the time linear.
bool is_dragged_round(Thread& thread, const Step& step) {
  if (thread.shared.launch.partner != Partner::diverges) return false;
  if (thread.extra_trip == nullptr) {
    thread.extra_trip = &step;
    return true;
  }
  if (thread.extra_trip == &step) thread.extra_trip = nullptr;
  return false;
}

// Returns whether the thread went round the loop again.
bool loop_to(Thread& thread, const Step& step, uint32_t start) {
  const uint32_t staying = taking(thread, step);
  if (staying == 0 && !is_dragged_round(thread, step)) return false;
  thread.suspend(thread.active & ~staying, thread.next);
  thread.next = start;
  return true;
}

void run_while(Thread& thread, const Step& step) { loop_to(thread, step, step.jip); }

void run_backward(Thread& thread, const Step& step) {
  if (!loop_to(thread, step, step.uip)) skip_if_idle(thread, step);
}

void run_jump(Thread& thread, const Step& step) {
  if (bit(thread.predicate(step), 0)) thread.jump(step.jip);
}

// Turns a branch's byte offsets into indices of steps, and checks that they are legal.
class Targets {
 public:
  Targets(const Step& step, std::span<const Step> steps) : step_(step), steps_(steps) {}

  uint32_t anywhere(int32_t offset, std::string_view name) const {
    const int64_t address = int64_t{step_.address} + offset;
    const auto found = std::ranges::lower_bound(steps_, address, {}, &Step::address);
    require(found < steps_.end() - 1 && found->address == address, "no instruction starts at its {}", name);
    return static_cast<uint32_t>(found - steps_.begin());
  }

  uint32_t forward(int32_t offset, std::string_view name) const {
    require(offset > 0, "its {} must lie after it", name);
    return anywhere(offset, name);
  }

  uint32_t backward(int32_t offset, std::string_view name) const {
    require(offset <= 0, "its {} must lie before it", name);
    return anywhere(offset, name);
  }

  uint32_t uip_at(Opcode opcode) const {
    const uint32_t uip = forward(step_.instruction.uip, "UIP");
    require(steps_[uip].opcode() == opcode, "its UIP must be at `{}`", name_of(opcode));
    require(step_.instruction.jip <= step_.instruction.uip, "its JIP lies after its UIP");
    return uip;
  }

 private:
  const Step& step_;
  std::span<const Step> steps_;
};

}  // namespace

void prepare_branch(Step& step, std::span<const Step> steps) {
  const Instruction& instruction = step.instruction;
  const Targets targets(step, steps);
  if (step.opcode() == Opcode::jmpi) {
    require(step.channels() == 1, "it must have one channel");
    step.jip = targets.anywhere(instruction.jip, "JIP");
    step.execute = run_jump;
    return;
  }
  step.effects.writes.add(kChannelEnable, 4);
  if (step.opcode() == Opcode::while_) {
    step.jip = targets.backward(instruction.jip, "JIP");
    step.execute = run_while;
    return;
  }
  step.jip = targets.forward(instruction.jip, "JIP");
  step.execute = run_forward;
  switch (step.opcode()) {
    case Opcode::if_:
      require(step.jip == targets.uip_at(Opcode::endif) || steps[step.jip - 1].opcode() == Opcode::else_,
              "its JIP must be at its `endif`, or just after its `else`");
      step.execute = run_if;
      break;
    case Opcode::else_:
      require(step.control().predicate == Predicate::none, "it cannot have a predicate");
      step.uip = targets.uip_at(Opcode::endif);
      break;
    case Opcode::break_: step.uip = targets.uip_at(Opcode::while_) + 1; break;
    case Opcode::cont: step.uip = targets.uip_at(Opcode::while_); break;
    case Opcode::halt: step.uip = targets.forward(instruction.uip, "UIP"); break;
    case Opcode::goto_:
      step.uip =
          instruction.has_branch_control ? targets.backward(instruction.uip, "UIP") : targets.uip_at(Opcode::join);
      if (instruction.has_branch_control) step.execute = run_backward;
      break;
    default: step.execute = skip_if_idle;  // `endif` and `join`
  }
}

}  // namespace lanewise::xe::sim
