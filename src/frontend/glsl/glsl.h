#pragma once

#include "frontend/glsl/source.h"

namespace lanewise {

std::vector<uint32_t> compile_glsl(std::string_view text, const SourceOptions& options);

}  // namespace lanewise
