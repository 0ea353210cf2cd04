#pragma once

#include "target/machine/compiler/backend.h"
#include "target/xe/isa/binary.h"
#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

// The machine IR can be dumped after each of these steps.
inline constexpr std::array<std::string_view, 4> kStepNames = {"select", "legalize_regions", "spill", "allocate"};

using Compiled = machine::Compiled<Binary, Code>;

// The target's subgroup size becomes the thread's width. Fails if the chip cannot support that width or the module. If
// the passes add checks, the messages for their findings are added to the module's interface.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::xe
