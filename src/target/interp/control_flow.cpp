#include <algorithm>

#include "target/interp/subgroup.h"

namespace lanewise::interp {

Subgroup::Mask Subgroup::active_mask() const {
  Mask mask;
  for (const uint32_t lane : active_) mask.set(lane);
  return mask;
}

void Subgroup::activate(const Mask& mask) {
  active_.clear();
  for (uint32_t lane = 0; lane < workgroup_.subgroup_size; ++lane) {
    if (mask[lane]) active_.push_back(lane);
  }
}

void Subgroup::start() {
  const uint32_t size = workgroup_.subgroup_size;
  const uint32_t lanes = std::min(size, workgroup_.module.interface.invocations() - (id_ * size));
  activate(~Mask() >> (kMaxSubgroupSize - lanes));
  private_memory_ = Pages(private_pitch() * size);
  activations_.resize(workgroup_.module.functions.size());
  call(static_cast<uint32_t>(activations_.size() - 1), {});
}

void Subgroup::call(uint32_t function, std::span<const Value> arguments) {
  Activation& callee = activations_[function];
  if (callee.function == nullptr) {
    callee.function = &workgroup_.module.functions[function];
    callee.registers.resize(callee.function->value_count() * workgroup_.subgroup_size);
    for (const Value value : ValueRange(0, callee.function->value_count())) {
      const ValueInfo& about = callee.function->info(value);
      for (uint32_t lane = 0; lane < workgroup_.subgroup_size && about.definition == kNowhere; ++lane) {
        const bool is_address = about.kind == ValueInfo::Kind::address;
        at(callee, value, lane) = is_address ? address_of(static_cast<uint32_t>(about.bits), lane) : about.bits;
      }
    }
  }
  const Instruction& root = callee.function->root();
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (const uint32_t lane : active_) at(callee, root.parameters[i], lane) = at(arguments[i], lane);
  }
  callee.frames = {{&root}};
  callee.next = root.body().begin;
  calls_.push_back(&callee);
}

// All values are read before any is written, since a loop's parameters may swap.
void Subgroup::pass(ValueRange to, std::span<const Value> from) {
  std::vector<Bits> values(from.size());
  for (const uint32_t lane : active_) {
    for (size_t i = 0; i < from.size(); ++i) values[i] = at(from[i], lane);
    for (size_t i = 0; i < from.size(); ++i) at(to[i], lane) = values[i];
  }
}

void Subgroup::enter(const Instruction& construct) {
  Frame& frame = calls_.back()->frames.emplace_back(Frame{&construct});
  if (construct.op == Op::loop) pass(construct.parameters, construct.operands);
  if (construct.op != Op::if_) return;
  for (const uint32_t lane : active_) frame.waiting[lane] = at(construct.operands[0], lane) == 0;
  std::erase_if(active_, [&](uint32_t lane) { return frame.waiting[lane]; });
}

void Subgroup::leave_to(const Instruction& jump) {
  const Instruction& target = function()[jump.target];
  pass(target.results, jump.operands);
  std::ranges::find(calls_.back()->frames, &target, &Frame::construct)->arrived |= active_mask();
  active_.clear();
}

// When no lane is active, this resumes the lanes that wait for an else arm or at the end of a construct.
void Subgroup::find_lanes_to_run() {
  while (active_.empty() && !calls_.empty()) {
    Activation& current = *calls_.back();
    Frame& frame = current.frames.back();
    if (frame.waiting.any()) {
      activate(std::exchange(frame.waiting, {}));
      current.next = frame.construct->else_begin;
      return;
    }
    activate(frame.arrived);
    current.next = frame.construct->end;
    current.frames.pop_back();
    if (!current.frames.empty()) continue;
    calls_.pop_back();
    if (calls_.empty()) return;
    const ValueRange results = function()[calls_.back()->next - 1].results;
    for (size_t i = 0; i < results.size(); ++i) {
      for (const uint32_t lane : active_) at(results[i], lane) = at(current, current.function->root().results[i], lane);
    }
  }
}

Stop Subgroup::run() {
  if (activations_.empty()) start();
  for (; !calls_.empty(); find_lanes_to_run()) {
    const Instruction& instruction = function()[calls_.back()->next++];
    switch (instruction.op) {
      case Op::block:
      case Op::if_:
      case Op::loop: enter(instruction); break;
      case Op::break_: leave_to(instruction); break;
      case Op::unreachable: active_.clear(); break;
      case Op::call:
      case Op::call_pure: call(instruction.attributes.index, instruction.operands); break;
      case Op::continue_:
        pass(function()[instruction.parent].parameters, instruction.operands);
        calls_.back()->next = instruction.parent + 1;
        if (std::exchange(has_polled_, false)) return Stop::paused;
        break;
      case Op::pause: return Stop::paused;
      case Op::barrier:
        if (instruction.attributes.scope == Scope::workgroup) return Stop::at_barrier;
        break;
      default: execute(instruction);
    }
  }
  return Stop::finished;
}

}  // namespace lanewise::interp
