// The sanitizer finds races, accesses out of bounds, undefined values and divergent barriers. ../README.md says how.
#pragma once

#include "engine/engine.h"
#include "runtime/sanitizer_options.h"

namespace lanewise::sanitizer {

// Names a module that has no file: `shader-`, and the start of a hash of its bytes.
std::string name_of_module(std::span<const std::byte> spirv);

// Returns an engine that adds the checks to each module, and has `inner` compile the result. Its kernels report each
// finding to their sink once in the life of the process. Fails if the file of suppressions has a mistake.
std::shared_ptr<const Engine> wrap(std::shared_ptr<const Engine> inner, const Options& options);

}  // namespace lanewise::sanitizer
