// Finds races, accesses out of bounds, undefined values and divergent barriers. README.md says how.
#pragma once

#include <functional>
#include <memory>

#include "engine/kernel.h"
#include "passes/pipeline.h"
#include "tools/options.h"
#include "tools/sanitizer/robustness.h"
#include "tools/sources.h"

namespace lanewise::sanitizer {

// What a driver knows of a shader, beyond its module and its target.
struct ShaderContext {
  Sources sources;
  std::string code_hash;               // of the SPIR-V, if several modules may have one name
  std::vector<Robustness> robustness;  // by resource; empty if there is none
  bool may_have_stale_descriptors = false;
  // What the module was before it became a compute shader. Vertices and fragments have no order, and may be shaded
  // twice, so they are neither checked for races nor compared between sizes.
  std::optional<Stage> graphics_stage;
};

// For one that has no file: `shader-`, and the start of a hash of its bytes.
std::string name_of_module(std::span<const std::byte> spirv);

using Compile = std::function<std::unique_ptr<Kernel>(Module module, const Target& target)>;

// The kernel reports each finding to its sink once in the process's life.
std::unique_ptr<Kernel> make_sanitized_kernel(Module module, const Target& target, const PassOptions& passes,
                                              const Options& options, ShaderContext context, Compile compile);

}  // namespace lanewise::sanitizer
