// Runs Xe machine code on the host, and stops at whatever would misbehave on the chip. The README lists the checks.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "target/machine/simulation/fault.h"
#include "target/xe/isa/gpu.h"

namespace lanewise::xe {

namespace sim {
struct Program;
}

// EUs are fused in pairs that fetch the same instructions, so a thread may have to follow its partner.
enum class Partner : uint8_t {
  agrees,
  // The partner enters every block that this thread would skip, and goes once more round each loop.
  diverges,
};

// Chooses which rules the simulator enforces. `igc` allows a few things that Intel's compiler relies on and Mesa's does
// not. The README lists them.
enum class Rules : uint8_t { strict, igc };

struct WorkgroupLaunch {
  std::array<uint32_t, 3> id = {0, 0, 0};
  uint32_t invocations = 1;  // along x
  // The registers after r0 hold the local ids for this many axes, and then `preloaded`.
  uint32_t local_id_axes = 0;
  std::span<const std::byte> preloaded;
  std::span<const std::byte> indirect;  // what the kernel may load from r0.0 & ~0x3f

  std::span<const std::span<std::byte>> surfaces;  // the binding table
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;  // for each thread
  Partner partner = Partner::agrees;
};

class Simulator {
 public:
  Simulator(std::span<const std::byte> code, const Gpu& gpu, Rules rules = Rules::strict);

  // Returns how many instructions the workgroup's threads ran. Several host threads may call this at once. It throws a
  // Fault if the kernel breaks a rule, or an InputError if the chip could not launch the workgroup.
  uint64_t run_workgroup(const WorkgroupLaunch& launch) const;

 private:
  std::shared_ptr<const sim::Program> program_;
};

}  // namespace lanewise::xe
