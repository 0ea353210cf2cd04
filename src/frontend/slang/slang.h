// Reads HLSL and Slang. Slang's compiler library turns the source into SPIR-V, which the SPIR-V reader turns into IR.
#pragma once

#include "frontend/glsl/source.h"
#include "spirv/read/reader.h"

namespace lanewise::slang {

enum class Language : uint8_t { hlsl, slang };

Shader read(std::string_view contents, Language language, const SourceOptions& source,
            const spirv::ReadOptions& reading);

}  // namespace lanewise::slang
