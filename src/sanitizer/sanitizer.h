// Finds races, accesses out of bounds, undefined values and divergent barriers. README.md says how.
#pragma once

#include <functional>
#include <memory>

#include "engine/kernel.h"
#include "passes/pipeline.h"
#include "sanitizer/options.h"
#include "sanitizer/sources.h"

namespace lanewise::sanitizer {

// What a driver knows of a shader, beyond its module and its target.
struct Circumstances {
  Sources sources;
  bool has_robust_images = false;
  bool is_padded = false;
  // What the module was before it became a compute shader. Vertices and fragments have no order, and may be shaded
  // twice, so they are neither checked for races nor compared between sizes.
  std::optional<Stage> graphics_stage;
};

// For one that has no file: `shader-`, and the start of a hash of its bytes.
std::string name_of_module(std::span<const std::byte> spirv);

using Compile = std::function<std::unique_ptr<Kernel>(Module module, const Target& target)>;

// The kernel reports each finding to its sink once in the process's life. With silent bounds checks, an access outside
// a buffer is no finding.
std::unique_ptr<Kernel> make_sanitized_kernel(Module module, const Target& target, const PassOptions& passes,
                                              const Options& options, Circumstances circumstances, Compile compile);

}  // namespace lanewise::sanitizer
