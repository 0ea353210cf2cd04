#pragma once

#include "passes/pipeline.h"
#include "target/rdna/isa/binary.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

// The machine IR can be dumped after each of these steps.
inline constexpr std::array<std::string_view, 5> kStepNames = {"select", "combine", "merge_accesses", "spill",
                                                               "allocate"};

struct Compiled {
  Binary binary;
  Code code;
  std::vector<std::byte> constants;
  // These are the offsets of 64-bit values in `constants` to which a loader must add the address of the constants. No
  // output format carries them.
  std::vector<uint32_t> relocations;
  bool has_message_log = false;  // the log is passed as one more resource; see passes/lower_prints.cpp

  uint32_t instruction_count() const;
  uint32_t spill_count() const { return binary.spilled_sgprs + binary.spilled_vgprs; }
};

// The target's subgroup size becomes the wave size. Fails if the chip cannot support that size or the module. If the
// passes add checks, the messages for their findings are added to the module's interface.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::rdna
