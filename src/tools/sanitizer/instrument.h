// Declares the steps that add the sanitizer's checks to a module.
#pragma once

#include "passes/pipeline.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// Inlines all calls, promotes variables to SSA values and adds bounds checks. Every private variable gets a
// lifetime_start, so that a read before any write can still be detected. It runs no optimisation that could hide a bug.
FlattenResult flatten(Module& module, const Target& target, const PassOptions& options);

// Holds all that decides how a shader is instrumented.
struct InstrumentRequest : InstrumentOptions {
  const FlattenResult& flattening;
  const ShaderInfo& shader;
  const Target& target;
  const PassOptions& passes;
  uint32_t subgroup_size = target.subgroup_size;
};

// Adds the requested checks to a module that flatten() has prepared. The result tells the host what to bind and how to
// interpret the records that the shader writes.
InstrumentedLayout instrument(Module& module, const InstrumentRequest& request);

// Makes the range of each loop's counter plain to fold_ranges, which can then remove most bounds checks on arrays.
void limit_counters(Module& module);
// This is the last step of instrument(). It adds the traces of accesses, fences and barriers, and the time limit.
void add_traces(Module& module, const InstrumentRequest& request, InstrumentedLayout& plan);

}  // namespace lanewise::sanitizer
