#pragma once

#include "target/machine/compiler/backend.h"
#include "target/rdna/isa/binary.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

// The machine IR can be dumped after each of these steps.
inline constexpr std::array<std::string_view, 5> kStepNames = {"select", "combine", "merge_accesses", "spill",
                                                               "allocate"};

using Compiled = machine::Compiled<Binary, Code>;

// The target's subgroup size becomes the wave size. Fails if the chip cannot support that size or the module. If the
// passes add checks, the messages for their findings are added to the module's interface.
Compiled compile(Module& module, const Target& target, Chip chip, const PassOptions& options = {});

}  // namespace lanewise::rdna
