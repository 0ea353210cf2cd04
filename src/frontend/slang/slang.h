// HLSL and Slang, by way of Slang's compiler library and SPIR-V.
#pragma once

#include "frontend/glsl/source.h"
#include "spirv/read/reader.h"

namespace lanewise::slang {

enum class Language : uint8_t { hlsl, slang };

Shader read(std::string_view contents, Language language, const SourceOptions& source,
            const spirv::ReadOptions& reading);

}  // namespace lanewise::slang
