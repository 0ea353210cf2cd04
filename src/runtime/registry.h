// Lists the targets.
#pragma once

#include "engine/engine.h"
#include "target/cpu/isa.h"

namespace lanewise {

// Returns an engine for each target, with the default first. Only that one depends on the instruction set.
Engines make_engines(cpu::Isa isa = {});
// Returns their names, in the same order.
std::vector<std::string> engine_names();

}  // namespace lanewise
