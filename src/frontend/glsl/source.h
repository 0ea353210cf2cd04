// Turns GLSL and SPIR-V text into SPIR-V, and SPIR-V back into text, with glslang and SPIRV-Tools.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"

namespace lanewise {

// Says how to compile a source file, whatever its language.
struct SourceOptions {
  std::filesystem::path path;  // Messages name this path, and includes are looked for beside it.
  std::string entry_point;     // If this is empty, the language's default is used.
  std::vector<std::filesystem::path> include_directories;
  std::vector<std::string> definitions;  // Each is a macro, written NAME or NAME=VALUE.
  std::optional<Stage> stage;            // Without one, the stage is compute unless the source names another.
};

// Returns a source file's text without its byte-order mark. It fails if the file is empty or is not UTF-8.
std::string_view checked_source(std::string_view contents, const std::string& name);
// Fails unless a macro's definition is NAME or NAME=VALUE on one line.
void check_definition(const std::string& definition);

// Compiles GLSL to a module with line information. If the path ends in .spvasm, it assembles SPIR-V text instead.
std::vector<uint32_t> compile_source(std::string_view contents, const SourceOptions& options);

// Disassembles a module that Lanewise wrote, to SPIRV-Tools' text form.
std::string disassemble_spirv(std::span<const uint32_t> words);

}  // namespace lanewise
