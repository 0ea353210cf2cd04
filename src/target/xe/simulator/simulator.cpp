// Launches a workgroup, and lets its threads take turns.

#include "target/xe/simulator/simulator.h"

#include <algorithm>
#include <deque>
#include <thread>

#include "support/error.h"
#include "support/float_mode.h"
#include "target/xe/simulator/thread.h"

namespace lanewise::xe {
namespace sim {
namespace {

constexpr uint32_t kMaxSharedBytes = 64 << 10;
constexpr uint32_t kMaxScratchBytes = 2 << 20;
// A thread runs at most this many instructions in one turn, so that one that spins on a value in memory lets the others
// set it.
constexpr uint32_t kTurnInstructions = 2048;
// A workgroup whose threads use up their turns may be waiting for another workgroup, so it yields now and then.
constexpr uint32_t kTurnsBeforeYielding = 16;

// Owns the threads and the memory of one simulated workgroup, and runs the threads in turn.
class Workgroup {
 public:
  Workgroup(const Program& program, const WorkgroupLaunch& launch)
      : program_(program),
        shared_{launch, divide_up(launch.invocations, program.gpu.width)},
        memory_(launch.shared_bytes),
        scratch_(size_t{launch.scratch_bytes} * shared_.thread_count) {
    shared_.memory = memory_.bytes();
    shared_.indirect.assign(launch.indirect.begin(), launch.indirect.end());
    if (program.has_barrier && shared_.thread_count > 1)
      shared_.visibilities.assign(2, Visibility(shared_.thread_count));
    for (uint32_t i = 0; i < shared_.thread_count; ++i)
      threads_.emplace_back(program, shared_, i,
                            scratch_.bytes().subspan(size_t{i} * launch.scratch_bytes, launch.scratch_bytes));
  }

  uint64_t run() {
    uint64_t count = 0;
    for (uint32_t turns = 1;; ++turns) {
      for (Thread& thread : threads_) count += thread.run(kTurnInstructions);
      if (find(Thread::State::running) != nullptr) {
        if (turns % kTurnsBeforeYielding == 0) std::this_thread::yield();
      } else if (!release_barrier()) {
        return count;
      }
    }
  }

 private:
  const Thread* find(Thread::State state) const {
    const auto found = std::ranges::find(threads_, state, &Thread::state);
    return found == threads_.end() ? nullptr : &*found;
  }

  // Returns whether any thread was waiting.
  bool release_barrier() {
    const Thread* waiting = find(Thread::State::at_barrier);
    if (waiting == nullptr) return false;
    if (const Thread* ended = find(Thread::State::ended))
      throw program_.fault(*waiting->signal, fmt::format("it waits for ever, as thread {} has ended", ended->index));
    for (Thread& thread : threads_) {
      thread.state = Thread::State::running;
      thread.signal = nullptr;
    }
    for (Visibility& visibility : shared_.visibilities) visibility.release();
    return true;
  }

  const Program& program_;
  SharedState shared_;
  JunkMemory memory_;
  JunkMemory scratch_;
  std::deque<Thread> threads_;
};

void check_launch(const WorkgroupLaunch& launch, const Gpu& gpu) {
  const uint32_t most = info(gpu.chip).max_threads * gpu.width;
  if (launch.invocations == 0 || launch.invocations > most)
    fail("a workgroup at SIMD{} on {} has 1 to {} invocations, not {}", gpu.width, name_of(gpu.chip), most,
         launch.invocations);
  if (launch.shared_bytes > kMaxSharedBytes)
    fail("a workgroup has at most {} bytes of shared memory, not {}", kMaxSharedBytes, launch.shared_bytes);
  if (launch.scratch_bytes > kMaxScratchBytes)
    fail("a thread has at most {} bytes of scratch, not {}", kMaxScratchBytes, launch.scratch_bytes);
  if (launch.local_id_axes > 3) fail("there are 3 axes, not {}", launch.local_id_axes);
}

}  // namespace
}  // namespace sim

Simulator::Simulator(std::span<const std::byte> code, const Gpu& gpu, Rules rules)
    : program_(std::make_shared<sim::Program>(code, gpu, rules)) {}

uint64_t Simulator::run_workgroup(const WorkgroupLaunch& launch) const {
  sim::check_launch(launch, program_->gpu);
  const DefaultFloatMode float_mode;
  return sim::Workgroup(*program_, launch).run();
}

}  // namespace lanewise::xe
