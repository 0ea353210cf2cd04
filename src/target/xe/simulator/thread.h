#pragma once

#include <cstring>
#include <vector>

#include "target/machine/simulation/host_memory.h"
#include "target/xe/simulator/flags.h"
#include "target/xe/simulator/program.h"
#include "target/xe/simulator/simulator.h"
#include "target/xe/simulator/visibility.h"

namespace lanewise::xe::sim {

// These are the addresses of the indirect data and of scratch in the stateless space. Each thread sees its own scratch
// there.
inline constexpr uint32_t kIndirectBase = 0x4000'0040;
inline constexpr uint32_t kScratchBase = 0x0120'0000;
// This fills the bits of r0.5 below the scratch base.
inline constexpr uint32_t kThreadId = 0x2a7;
// On Tiger Lake, the barrier's message must repeat this id from r0.2.
inline constexpr uint32_t kBarrierId = 0x15;

// What a workgroup's threads share.
struct SharedState {
  const WorkgroupLaunch& launch;
  uint32_t thread_count;
  std::span<std::byte> memory;
  std::vector<std::byte> indirect;
  // There is one checker for shared memory and one for all other memory, or none unless the kernel has barriers and the
  // workgroup has several threads.
  std::vector<Visibility> visibilities;

  Visibility* visibility_of(Space space) {
    return visibilities.empty() ? nullptr : &visibilities[space == Space::shared ? 0 : 1];
  }
};

// Simulates one hardware thread, whose channels run the invocations of a subgroup.
class Thread {
 public:
  enum class State : uint8_t { running, at_barrier, ended };

  Thread(const Program& kernel, SharedState& workgroup, uint32_t thread_index, std::span<std::byte> thread_scratch);

  // Runs at most `limit` instructions, and stops sooner if the thread leaves the running state. Returns how many it
  // ran.
  uint32_t run(uint32_t limit);

  template <class T>
  T read(uint32_t byte) const {
    T value{};
    std::memcpy(&value, &registers[byte], sizeof value);
    return value;
  }
  template <class T>
  void write(uint32_t byte, T value) {
    std::memcpy(&registers[byte], &value, sizeof value);
  }

  // In these masks, bit 0 is the instruction's first channel.
  uint32_t predicate(const Step& step) const {
    return step.control().predicate == Predicate::none ? ~0U
                                                       : evaluate_predicate(step.control(), read<uint64_t>(kFlags));
  }
  uint32_t execution_mask(const Step& step) const {
    return field(step.control().is_unmasked ? ~0U : active >> step.control().first_channel, 0, step.channels());
  }
  uint32_t enabled(const Step& step) const { return execution_mask(step) & predicate(step); }

  // Returns the value of `ce`, the channel enable register. While no channel is waiting after a branch, the channels
  // that were never dispatched also read as on.
  uint32_t channel_enables(const Step& step) const {
    const uint32_t undispatched = field(~read<uint32_t>(kState + 8), 0, program.gpu.width);
    return (active | (has_waiting_channels() ? 0 : undispatched)) >> step.control().first_channel;
  }

  // Tells whether the thread has no channel on, and runs this code only because its fused partner does.
  bool is_dragged() const { return active == 0 && shared.launch.partner == Partner::diverges; }
  // Turns these channels off until control reaches that step.
  void suspend(uint32_t channels, uint32_t step);
  bool has_waiting_channels() const { return !waiting_.empty(); }
  bool has_channels_waiting_at(uint32_t step) const { return !waiting_.empty() && waiting_.back().step == step; }
  void jump(uint32_t step);

  const Program& program;
  SharedState& shared;
  const uint32_t index;
  const std::span<std::byte> scratch;

  State state = State::running;
  uint32_t next = 0;                 // the index of the next step
  uint32_t active = 0;               // a bit for each channel
  const Step* extra_trip = nullptr;  // the back branch of the loop that only its partner is still in
  const Step* signal = nullptr;      // the send with which it signalled the barrier, until the barrier is released
  Scoreboard scoreboard;
  alignas(kRegisterBytes) std::array<std::byte, kAllBytes> registers;
  // An accumulator holds 64 bits for each dword. These are the high halves.
  std::array<int32_t, kAccumulatorBytes / 4> accumulator_highs;

 private:
  // Holds a mask of the channels that a branch has switched off until the thread reaches `step`.
  struct Waiting {
    uint32_t step;
    uint32_t channels;
  };

  void set_header();
  void set_payload();
  void run_step(const Step& step);

  std::vector<Waiting> waiting_;  // sorted so that the nearest step is last
};

}  // namespace lanewise::xe::sim
