// Turns GLSL and SPIR-V text into SPIR-V, with glslang and SPIRV-Tools.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ir/module.h"

namespace lanewise {

struct SourceOptions {
  std::filesystem::path path;  // for messages, and for includes beside it
  std::string entry_point;     // empty for the language's default
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> definitions;  // NAME or NAME=VALUE
  std::optional<Stage> stage;            // compute, unless the source says otherwise
};

// These fail if it is not fit for a compiler of any language. The first drops a byte-order mark.
std::string_view checked_source(std::string_view contents, const std::string& name);
void check_definition(const std::string& definition);

// GLSL, or SPIR-V text if the path ends in .spvasm. The module has line information.
std::vector<uint32_t> compile_source(std::string_view contents, const SourceOptions& options);

}  // namespace lanewise
