#pragma once

#include "frontend/source/source.h"

namespace lanewise {

std::vector<uint32_t> compile_glsl(std::string_view text, const SourceOptions& options);

}  // namespace lanewise
