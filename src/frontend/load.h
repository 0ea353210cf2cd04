// Loads a shader in any language that Lanewise reads, by choosing the front end for its file.
#pragma once

#include "frontend/glsl/source.h"
#include "frontend/latte/options.h"
#include "spirv/read/reader.h"

namespace lanewise {

struct LoadOptions {
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> definitions;
  spirv::ReadOptions spirv;  // load_shader sets the name in these from the path.
  std::string opencl_options;
  latte::Options latte;
};

// SPIR-V and Latte's containers are recognised by their contents. Otherwise the extension decides: .cl, .hlsl, .slang,
// .spvasm, .lw for the IR's text form, and GLSL for any other. A binary file is taken for a bare Latte program if its
// extension is .bin or the options give it a graphics stage.
Shader load_shader(const std::filesystem::path& path, LoadOptions options = {});
// This form takes the contents from memory. The path still chooses the language, and locates included files.
Shader load_shader(const std::filesystem::path& path, std::string_view contents, LoadOptions options);

}  // namespace lanewise
