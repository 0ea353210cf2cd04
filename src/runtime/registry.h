// Lists the targets.
#pragma once

#include "engine/engine.h"
#include "target/cpu/isa.h"

namespace lanewise {

// Returns an engine for each target, with the default first. Only the default, which is the CPU's, depends on `isa`.
Engines make_engines(cpu::Isa isa = {});
// Returns the names of the targets, in the order of make_engines().
std::vector<std::string> engine_names();

}  // namespace lanewise
