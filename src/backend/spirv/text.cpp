#include <spirv-tools/libspirv.hpp>
#include <spirv_cross/spirv_glsl.hpp>

#include "backend/spirv/backend.h"
#include "support/error.h"

namespace lanewise::to_spirv {

std::string glsl_of(std::span<const uint32_t> words, const std::string& name) {
  try {
    spirv_cross::CompilerGLSL compiler(words.data(), words.size());
    spirv_cross::CompilerGLSL::Options options;
    options.version = 450;
    options.vulkan_semantics = true;
    compiler.set_common_options(options);
    return compiler.compile();
  } catch (const spirv_cross::CompilerError& error) {
    fail("{}: SPIRV-Cross cannot write it as GLSL: {}", name, error.what());
  }
}

std::string listing_of(std::span<const uint32_t> words) {
  std::string text;
  constexpr uint32_t kStyle = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Disassemble(words.data(), words.size(), &text, kStyle))
    internal_error("SPIRV-Tools cannot read our SPIR-V");
  return text;
}

}  // namespace lanewise::to_spirv
