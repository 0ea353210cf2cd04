#pragma once

#include "frontend/glsl/source.h"
#include "frontend/latte/options.h"
#include "spirv/read/reader.h"

namespace lanewise {

struct LoadOptions {
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> definitions;
  spirv::ReadOptions spirv;  // its name is set from the path
  std::string opencl_options;
  latte::Options latte;
};

// SPIR-V and Latte's containers are known by their contents. Otherwise the extension says: .cl, .hlsl, .slang, .spvasm,
// .lw for the IR, or else GLSL. What is not text is a bare Latte program, if it has a stage or is a .bin file.
Shader load_shader(const std::filesystem::path& path, LoadOptions options = {});
Shader load_shader(const std::filesystem::path& path, std::string_view contents, LoadOptions options);

}  // namespace lanewise
