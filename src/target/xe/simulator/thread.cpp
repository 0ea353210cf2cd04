#include "target/xe/simulator/thread.h"

#include <algorithm>

#include "support/error.h"
#include "target/xe/simulator/semantics.h"

namespace lanewise::xe::sim {

Thread::Thread(const Program& kernel, SharedState& workgroup, uint32_t thread_index,
               std::span<std::byte> thread_scratch)
    : program(kernel), shared(workgroup), index(thread_index), scratch(thread_scratch), scoreboard(kernel.rules) {
  const uint32_t width = program.gpu.width;
  active = static_cast<uint32_t>(low_bits(std::min(width, shared.launch.invocations - index * width)));
  for (uint32_t byte = 0; byte < kAllBytes; byte += 4) write(byte, kJunk);
  accumulator_highs.fill(static_cast<int32_t>(kJunk));
  write(kControl, 0U);
  // This is the thread's place on the chip, with eight threads to an EU and four EUs to a row.
  write(kState, field(index, 0, 3) | field(index, 3, 2) << 4 | index >> 5 << 7);
  write(kState + 8, active);
  set_header();
  set_payload();
}

// Fills in r0, the thread's header. The bits that a kernel must mask away hold junk, so that a missing mask shows.
void Thread::set_header() {
  const auto set = [&](uint32_t dword, uint32_t value, uint32_t mask = ~0U) {
    write(4 * dword, value | (kJunk & ~mask));
  };
  const bool is_hpg = is_xe_hpg(program.gpu.chip);
  if (is_hpg) set(0, kIndirectBase, ~0x3fU);
  set(1, shared.launch.id[0]);
  is_hpg ? set(2, shared.thread_count << 24 | index, 0xff0000ff) : set(2, kBarrierId << 24, 0x7f000000);
  set(5, kScratchBase | kThreadId);
  set(6, shared.launch.id[1]);
  set(7, shared.launch.id[2]);
}

void Thread::set_payload() {
  const WorkgroupLaunch& launch = shared.launch;
  const uint32_t width = program.gpu.width;
  uint32_t byte = kRegisterBytes;
  for (uint32_t axis = 0; axis < launch.local_id_axes; ++axis, byte += align_up(2 * width, kRegisterBytes)) {
    for_each_lane(active, [&](uint32_t channel) {
      write(byte + 2 * channel, static_cast<uint16_t>(axis == 0 ? index * width + channel : 0));
    });
  }
  if (byte + launch.preloaded.size() > kGeneralBytes) fail("the thread's payload does not fit its registers");
  std::ranges::copy(launch.preloaded, registers.begin() + byte);
}

void Thread::suspend(uint32_t channels, uint32_t step) {
  if (channels == 0) return;
  active &= ~channels;
  const auto place = std::ranges::lower_bound(waiting_, step, std::greater(), &Waiting::step);
  if (place != waiting_.end() && place->step == step) {
    place->channels |= channels;
  } else {
    waiting_.insert(place, {step, channels});
  }
}

void Thread::jump(uint32_t step) {
  if (!waiting_.empty() && waiting_.back().step < step)
    object("it jumps over channels {:#x}, which wait at {:#x}", waiting_.back().channels,
           program.steps[waiting_.back().step].address);
  next = step;
}

void Thread::run_step(const Step& step) {
  if (!step.problem.empty()) throw Objection(step.problem);
  const bool is_dropped = active == 0 && !step.control().is_unmasked && step.form() != Form::branch;
  scoreboard.wait(step, is_dropped);
  if (is_dropped) return scoreboard.skip(step);

  if (step.pipe == Pipe::unordered) {
    for (Visibility& visibility : shared.visibilities) visibility.notice_fences(index, scoreboard);
  }
  if (step.has_more_effects) {
    Effects effects = step.effects;
    (step.form() == Form::send ? add_payload_effects : add_indirect_effects)(*this, step, effects);
    scoreboard.issue(step, std::move(effects));
  } else {
    scoreboard.issue(step, step.effects);
  }
  const uint32_t following = next;
  step.execute(*this, step);
  if (next != following) scoreboard.jump();
}

uint32_t Thread::run(uint32_t limit) {
  uint32_t count = 0;
  for (; count < limit && state == State::running; ++count) {
    if (has_channels_waiting_at(next)) {
      active |= waiting_.back().channels;
      waiting_.pop_back();
    }
    const Step& step = program.steps[next++];
    try {
      run_step(step);
    } catch (const Objection& objection) {
      throw program.fault(step, objection.what());
    }
  }
  return count;
}

}  // namespace lanewise::xe::sim
