// Compiles GLSL to SPIR-V with glslang.
#pragma once

#include "frontend/glsl/source.h"

namespace lanewise {

// glslang runs in a forked copy of this process, with limits on its time and memory.
std::vector<uint32_t> compile_glsl(std::string_view text, const SourceOptions& options);

}  // namespace lanewise
