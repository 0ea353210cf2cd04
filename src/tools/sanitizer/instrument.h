#pragma once

#include "passes/pipeline.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// Leaves one function in SSA, with its accesses guarded, before any optimisation could hide a bug. `drawn_stage` is
// what the module was, if a driver draws with it.
Flattening flatten(Module& module, const Target& target, const PassOptions& options, bool is_drawn);

// For a module from flatten().
Plan instrument(Module& module, const Flattening& flattening, const Request& request);

}  // namespace lanewise::sanitizer
