// Turns GLSL, HLSL and SPIR-V text into SPIR-V, with glslang and SPIRV-Tools.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ir/module.h"

namespace lanewise {

enum class Language : uint8_t { glsl, hlsl, spirv_text };

struct SourceOptions {
  std::filesystem::path path;  // for messages, and for includes beside it
  Language language = Language::glsl;
  std::string entry_point = "main";
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> definitions;  // NAME or NAME=VALUE
  Stage stage = Stage::compute;
};

// These fail if it is not fit for a compiler of any language.
void check_is_text(std::string_view text, const std::string& name);
void check_definition(const std::string& definition);

// With line information.
std::vector<uint32_t> compile_source(std::string_view text, const SourceOptions& options);

}  // namespace lanewise
