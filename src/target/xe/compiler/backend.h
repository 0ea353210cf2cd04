#pragma once

#include "passes/pipeline.h"
#include "target/xe/isa/binary.h"
#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

// The machine IR can be dumped after each of these steps.
inline constexpr std::array<std::string_view, 4> kStepNames = {"select", "legalize_regions", "spill", "allocate"};

struct Compiled {
  Binary binary;
  Code code;
  // These are the offsets of 64-bit values in `binary.constants` to which a loader must add the address of the
  // constants. No output format carries them.
  std::vector<uint32_t> relocations;
  bool has_message_log = false;  // the log is passed as one more resource; see passes/lower_prints.cpp

  uint32_t instruction_count() const;
};

// The target's subgroup size becomes the thread's width. Fails if the chip cannot support that width or the module. If
// the passes add checks, the messages for their findings are added to the module's interface.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::xe
