// Runs RDNA machine code on the host, and stops at whatever would misbehave on the chip. The README lists the checks.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "target/machine/simulation/fault.h"
#include "target/rdna/isa/gpu.h"

namespace lanewise::rdna {

namespace sim {
struct Program;
}

struct WorkgroupLaunch {
  std::span<const std::byte> arguments;  // a device address is a host pointer
  std::array<uint32_t, 3> id = {0, 0, 0};
  std::array<uint32_t, 3> size = {1, 1, 1};
  std::array<uint32_t, 3> grid = {1, 1, 1};  // in workgroups
};

class Simulator {
 public:
  using DescriptorBytes = std::span<const std::byte, 64>;

  // Copies the words, which may hold constants too. The kernel starts `entry` bytes into them; the AMDHSA kernel
  // descriptor's own entry offset is ignored. A descriptor that the chip could not launch is an InputError.
  Simulator(std::span<const uint32_t> words, const Gpu& gpu, DescriptorBytes descriptor, uint32_t entry = 0);

  // Relocates the constants that start `first_byte` bytes into the words. Call it before anything runs.
  void relocate(size_t first_byte, std::span<const uint32_t> places);

  // Several threads may call this at once. It throws a Fault if the kernel breaks a rule. It returns how many
  // instructions ran, counting each once for a wave.
  uint64_t run_workgroup(const WorkgroupLaunch& launch) const;

 private:
  std::shared_ptr<sim::Program> program_;
};

}  // namespace lanewise::rdna
