// Shows a place in a module that has no source lines, by turning the module back into GLSL.
#pragma once

#include "spirv/read/sources.h"

namespace lanewise::sanitizer {

// Returns the heading of the function that holds the place, and a few lines around the place. Each line has a margin,
// in which `>` marks the place. Returns nothing if SPIRV-Cross cannot write the module as GLSL, as for an OpenCL
// kernel.
std::vector<std::string> excerpt_of(std::span<const uint32_t> spirv, const std::string& entry_point,
                                    const Place& place);

}  // namespace lanewise::sanitizer
