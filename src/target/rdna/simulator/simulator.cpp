// Launches a workgroup as the AMDHSA ABI describes, and lets its waves take turns.

#include "target/rdna/simulator/simulator.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <thread>

#include "support/float_mode.h"
#include "target/rdna/simulator/buffer.h"
#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna {
namespace sim {
namespace {

constexpr uint64_t kMaxWorkgroupSize = 1024;
constexpr uint32_t kMaxLdsBytes = 64 << 10;
// A wave's turn ends after this many instructions, so that one that spins on a flag lets the other waves set it.
constexpr uint32_t kTurnInstructions = 2048;
// The arguments are followed by this many bytes, because a wide scalar load may read past the last of them.
constexpr size_t kArgumentPadding = 64;

// The start of hsa_kernel_dispatch_packet_t.
struct alignas(64) DispatchPacket {
  uint16_t header = 2;
  uint16_t dimensions = 3;
  std::array<uint16_t, 4> workgroup_size{};
  std::array<uint32_t, 3> grid_size{};  // in work-items
  uint32_t scratch_bytes = 0;
  uint32_t lds_bytes = 0;
};

// Owns the waves and the LDS of one simulated workgroup, and runs the waves in turn.
class Workgroup {
 public:
  Workgroup(const Program& program, const WorkgroupLaunch& launch)
      : program_(program),
        descriptor_(program.descriptor),
        launch_(launch),
        items_(launch.size[0] * launch.size[1] * launch.size[2]),
        wave_count_(divide_up(items_, program.gpu.wave_size)),
        wave_scratch_(descriptor_.has_scratch ? align_up(descriptor_.scratch_bytes, 4U) * program.gpu.wave_size : 0),
        arguments_(launch.arguments.size() + kArgumentPadding),
        lds_(descriptor_.lds_bytes),
        scratch_(wave_scratch_ * wave_count_) {
    std::ranges::copy(launch.arguments, arguments_.bytes().begin());
    for (size_t axis = 0; axis < 3; ++axis) {
      packet_.workgroup_size[axis] = static_cast<uint16_t>(launch.size[axis]);
      packet_.grid_size[axis] = launch.size[axis] * launch.grid[axis];
    }
    packet_.scratch_bytes = descriptor_.scratch_bytes;
    packet_.lds_bytes = descriptor_.lds_bytes;
    shared_.lds = lds_.bytes();
    if (program.has_barrier && wave_count_ > 1) shared_.visibility.emplace(wave_count_);

    for (uint32_t i = 0; i < wave_count_; ++i) {
      Wave& wave = waves_.emplace_back(program, shared_, i, scratch_.bytes().subspan(i * wave_scratch_, wave_scratch_));
      set_user_sgprs(wave);
      set_system_sgprs(wave);
      set_lanes(wave);
    }
  }

  uint64_t run() {
    uint64_t executed = 0;
    while (true) {
      for (Wave& wave : waves_) wave.run(kTurnInstructions, executed);
      // A sleeping wave is probably waiting for another workgroup, so give the host's other threads a chance to run.
      if (wake(Wave::State::sleeping)) std::this_thread::yield();
      if (std::ranges::any_of(waves_, [](const Wave& wave) { return wave.state == Wave::State::running; })) continue;
      if (!wake(Wave::State::at_barrier)) return executed;
      if (shared_.visibility) shared_.visibility->release();
    }
  }

 private:
  bool wake(Wave::State state) {
    bool any = false;
    for (Wave& wave : waves_) {
      if (wave.state != state) continue;
      wave.state = Wave::State::running;
      any = true;
    }
    return any;
  }

  std::array<uint64_t, 2> value_of(UserInput input) const {
    switch (input) {
      case UserInput::scratch_buffer: return Buffer::for_scratch(scratch_.address(), program_.gpu);
      case UserInput::dispatch_packet: return {reinterpret_cast<uintptr_t>(&packet_)};
      case UserInput::arguments: return {arguments_.address()};
      case UserInput::flat_scratch: return {scratch_.address()};
      case UserInput::scratch_size: return {align_up(descriptor_.scratch_bytes, 4U)};
      default: return {};
    }
  }

  void set_user_sgprs(Wave& wave) const {
    uint32_t next = 0;
    for (size_t input = 0; input < kUserInputSgprs.size(); ++input) {
      if (!descriptor_.has_input[input]) continue;
      const std::array<uint64_t, 2> value = value_of(static_cast<UserInput>(input));
      for (uint32_t word = 0; word < kUserInputSgprs[input]; ++word)
        wave.write(sgpr(next++), value[word / 2] >> (word % 2 * 32));
    }
  }

  void set_system_sgprs(Wave& wave) const {
    uint32_t next = descriptor_.user_sgprs;
    for (size_t axis = 0; axis < 3; ++axis)
      if (descriptor_.has_workgroup_id[axis]) wave.write(sgpr(next++), launch_.id[axis]);
    if (descriptor_.has_workgroup_info) {
      // This SGPR holds the count of waves, the wave's place in the order of launch at bit 6, its number at bit 20, and
      // a flag for the first wave at bit 31. GFX10.1 lacks the field at bit 20.
      const uint32_t number = program_.gpu.is_gfx10_1() ? 0 : wave.index;
      wave.write(sgpr(next++), wave_count_ | wave.index << 6 | number << 20 | (wave.index == 0 ? 1U << 31 : 0));
    }
    if (!descriptor_.has_scratch) return;
    if (program_.gpu.is_gfx11()) {
      wave.flat_scratch = reinterpret_cast<uintptr_t>(wave.scratch.data());
    } else {
      wave.write(sgpr(next), wave.index * wave_scratch_);
    }
  }

  void set_lanes(Wave& wave) const {
    const uint32_t first = wave.index * program_.gpu.wave_size;
    const uint32_t lanes = std::min(program_.gpu.wave_size, items_ - first);
    wave.write(Register::exec, low_bits(lanes), 2);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      uint32_t rest = first + lane;
      uint32_t packed = 0;
      for (uint32_t axis = 0; axis < descriptor_.local_id_axes; ++axis) {
        const uint32_t id = rest % launch_.size[axis];
        rest /= launch_.size[axis];
        packed |= id << (10 * axis);
        if (!program_.gpu.is_gfx11()) wave.lane(vgpr(axis), lane) = id;
      }
      if (program_.gpu.is_gfx11()) wave.lane(vgpr(0), lane) = packed;
    }
  }

  const Program& program_;
  const Descriptor& descriptor_;
  const WorkgroupLaunch& launch_;
  uint32_t items_;
  uint32_t wave_count_;
  size_t wave_scratch_;  // in bytes
  JunkMemory arguments_;
  JunkMemory lds_;
  JunkMemory scratch_;
  DispatchPacket packet_;
  SharedState shared_;
  std::deque<Wave> waves_;
};

void check_launch(const Descriptor& descriptor, const WorkgroupLaunch& launch) {
  const auto [x, y, z] = launch.size;
  const uint64_t items = std::max({x, y, z}) > kMaxWorkgroupSize ? 0 : uint64_t{x} * y * z;
  if (items == 0 || items > kMaxWorkgroupSize)
    fail("a workgroup must have 1 to {} work-items, not {}x{}x{}", kMaxWorkgroupSize, x, y, z);
  if (descriptor.lds_bytes > kMaxLdsBytes)
    fail("a workgroup has at most {} bytes of LDS, not {}", kMaxLdsBytes, descriptor.lds_bytes);
  if (launch.arguments.size() < descriptor.argument_bytes)
    fail("the kernel takes {} bytes of arguments, not {}", descriptor.argument_bytes, launch.arguments.size());
}

}  // namespace
}  // namespace sim

Simulator::Simulator(std::span<const uint32_t> words, const Gpu& gpu, DescriptorBytes descriptor, uint32_t entry)
    : program_(std::make_shared<sim::Program>(words, gpu, descriptor, entry)) {}

void Simulator::relocate(size_t first_byte, std::span<const uint32_t> places) {
  lanewise::relocate(program_->bytes() + first_byte, places);
}

uint64_t Simulator::run_workgroup(const WorkgroupLaunch& launch) const {
  sim::check_launch(program_->descriptor, launch);
  const DefaultFloatMode float_mode;
  return sim::Workgroup(*program_, launch).run();
}

}  // namespace lanewise::rdna
