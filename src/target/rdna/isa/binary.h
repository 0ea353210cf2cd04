// A compiled kernel, and what it expects of whoever launches it. docs/amd.md has the calling convention.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "target/rdna/isa/gpu.h"

namespace lanewise::rdna {

// Describes one of a kernel's arguments for the code object's metadata. Every argument is passed by value.
struct KernelArgument {
  std::string name;
  uint32_t offset = 0;
  uint32_t size = 0;
};

// At launch, s[0:1] hold the address of the arguments, and the workgroup's ids follow. A kernel with scratch on GFX10
// also gets flat_scratch_init in s[2:3], before the ids, and the wave's offset into scratch as its last SGPR. On
// gfx1100 in wave32, unused SGPRs come before the ids, so that the last input is s15.
struct Binary {
  std::string name;
  Gpu gpu;
  std::vector<uint32_t> words;  // instructions, then constants
  uint32_t instruction_words = 0;
  std::vector<std::byte> constants;

  std::vector<KernelArgument> arguments;
  uint32_t argument_bytes = 0;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  std::array<bool, 3> uses_workgroup_id{};

  uint32_t sgprs = 0;  // not counting VCC
  uint32_t vgprs = 0;
  uint32_t shared_vgprs = 0;  // their numbers start at `vgprs` rounded up to vgpr_granule()
  uint32_t lds_bytes = 0;
  uint32_t scratch_bytes = 0;  // for each lane
  uint32_t spilled_sgprs = 0;
  uint32_t spilled_vgprs = 0;

  uint32_t spill_count() const { return spilled_sgprs + spilled_vgprs; }
};

}  // namespace lanewise::rdna
