#pragma once

#include "backend/rdna/isa/binary.h"
#include "backend/rdna/isa/instruction.h"
#include "passes/pipeline.h"

namespace lanewise::rdna {

// After these, the machine IR can be dumped.
inline constexpr std::array<std::string_view, 5> kStepNames = {"select", "combine", "merge_accesses", "spill",
                                                               "allocate"};

struct Compiled {
  Binary binary;
  Code code;
  std::vector<std::byte> constants;
  // Places in the constants where a loader must add their address to 64 bits. No output format carries these.
  std::vector<uint32_t> relocations;
  bool has_message_log = false;  // as one more resource; see passes/lower_prints.cpp

  uint32_t instruction_count() const;
  uint32_t spill_count() const { return binary.spilled_sgprs + binary.spilled_vgprs; }
};

// The target's subgroup size is the wave's. Fails if that or the module is beyond the chip. The module's interface
// gains any findings.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::rdna
