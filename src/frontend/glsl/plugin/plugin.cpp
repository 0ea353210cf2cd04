// Holds the plugin's entry point, and its calls of SPIRV-Tools.

#include "frontend/glsl/plugin/plugin.h"

#include <ios>
#include <spirv-tools/libspirv.hpp>

#include "frontend/glsl/plugin/glsl.h"
#include "support/error.h"

namespace lanewise {
namespace {

// The Khronos libraries were built by a newer GCC, and expect libstdc++ to construct std::cout and std::cerr by itself.
// Debian 12's does that only once an object of this type exists.
const std::ios_base::Init kStandardStreams;

std::vector<uint32_t> assemble(std::string_view text, const std::string& name) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string problem;
  tools.SetMessageConsumer([&](auto, const char*, const spv_position_t& at, const char* message) {
    problem = fmt::format("{}:{}:{}: {}", name, at.line + 1, at.column + 1, message);
  });
  std::vector<uint32_t> words;
  if (!tools.Assemble(text.data(), text.size(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    fail("{}", problem);
  }
  return words;
}

std::string disassemble(std::span<const uint32_t> words) {
  std::string text;
  constexpr uint32_t kStyle = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Disassemble(words.data(), words.size(), &text, kStyle))
    internal_error("SPIRV-Tools cannot read our SPIR-V");
  return text;
}

}  // namespace

const KhronosPlugin* lanewise_khronos_plugin() {
  static constexpr KhronosPlugin kPlugin{compile_glsl, assemble, disassemble};
  return &kPlugin;
}

}  // namespace lanewise
