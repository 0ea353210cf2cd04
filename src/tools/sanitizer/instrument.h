// Declares the two steps that add the sanitizer's checks to a module.
#pragma once

#include "passes/pipeline.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// Reduces the module to one function in SSA form with guarded accesses, and runs no optimisation that could hide a bug.
// `is_drawn` says that the module is a graphics stage with which a driver draws.
FlattenResult flatten(Module& module, const Target& target, const PassOptions& options, bool is_drawn);

// Adds the requested checks to a module that flatten() has prepared. The plan tells the host how to run it.
InstrumentedLayout instrument(Module& module, const FlattenResult& flattening, const InstrumentOptions& request);

}  // namespace lanewise::sanitizer
