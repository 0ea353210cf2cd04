#pragma once

#include "passes/pipeline.h"
#include "sanitizer/plan.h"

namespace lanewise::sanitizer {

// Leaves one function in SSA, with its accesses guarded, before any optimisation could hide a bug. Returns the first of
// the variables that stand for what nothing wrote.
uint32_t flatten(Module& module, const Target& target, const PassOptions& options);

// For a module from flatten().
Plan instrument(Module& module, uint32_t first_marker, const Request& request);

}  // namespace lanewise::sanitizer
