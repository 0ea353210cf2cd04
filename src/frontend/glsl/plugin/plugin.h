// Everything that calls glslang or SPIRV-Tools is built as a plugin, which source.cpp loads on first use. Those are
// shared libraries. If Lanewise linked them itself, every program would start more slowly, and their symbols would mix
// with those of a program's own copies.
#pragma once

#include "frontend/glsl/source.h"

namespace lanewise {

// This is all that the plugin exports. Each function throws InputError if its input is wrong.
struct KhronosPlugin {
  std::vector<uint32_t> (*compile_glsl)(std::string_view text, const SourceOptions& options);
  std::vector<uint32_t> (*assemble)(std::string_view text, const std::string& name);
  std::string (*disassemble)(std::span<const uint32_t> words);
};

extern "C" const KhronosPlugin* lanewise_khronos_plugin();

}  // namespace lanewise
