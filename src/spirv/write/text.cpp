#include <algorithm>
#include <map>
#include <regex>
#include <spirv_cross/spirv_glsl.hpp>

#include "spirv/write/backend.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise::to_spirv {
namespace {

// Shortens the float literals in GLSL text, because SPIRV-Cross writes 0.1 as 0.100000001490116119384765625. A double's
// literal has a suffix, so the pattern leaves it alone.
std::string with_short_floats(const std::string& text) {
  static const std::regex kLongFloat(R"(\b\d+\.\d{9,}(e[-+]\d+)?\b)");
  std::string shorter;
  auto rest = text.begin();
  for (std::sregex_iterator it(text.begin(), text.end(), kLongFloat), end; it != end; rest = (*it++)[0].second)
    shorter += it->prefix().str() + fmt::format("{:#}", parse_number<float>(it->str()).value_or(0));
  return shorter.append(rest, text.end());
}

// Requires the GLSL extensions for subgroup operations on 8-, 16- and 64-bit types, which SPIRV-Cross does not request
// by itself.
void allow_all_types_in_subgroups(spirv_cross::CompilerGLSL& compiler) {
  const std::map<spv::Capability, std::string> types = {{spv::CapabilityInt8, "int8"},
                                                        {spv::CapabilityInt16, "int16"},
                                                        {spv::CapabilityInt64, "int64"},
                                                        {spv::CapabilityFloat16, "float16"}};
  const auto& declared = compiler.get_declared_capabilities();
  if (std::ranges::count(declared, spv::CapabilityGroupNonUniform) == 0) return;
  for (const auto& [capability, name] : types) {
    if (std::ranges::count(declared, capability) != 0)
      compiler.require_extension("GL_EXT_shader_subgroup_extended_types_" + name);
  }
}

// SPIRV-Cross recurses from each branch or loop into the next, so their number is limited to protect the stack.
constexpr size_t kMaxConstructsInGlsl = 10'000;

size_t count_constructs(std::span<const uint32_t> words) {
  constexpr size_t kHeaderWords = 5;
  size_t count = 0;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const uint32_t op = words[at] & spv::OpCodeMask;
    count += op == spv::OpSelectionMerge || op == spv::OpLoopMerge ? 1 : 0;
  }
  return count;
}

}  // namespace

std::string glsl_of(std::span<const uint32_t> words, const std::string& name) {
  if (count_constructs(words) > kMaxConstructsInGlsl)
    fail("{}: it has more branches and loops than the limit of {} for GLSL", name, kMaxConstructsInGlsl);
  try {
    spirv_cross::CompilerGLSL compiler(words.data(), words.size());
    spirv_cross::CompilerGLSL::Options options;
    options.version = 450;
    options.vulkan_semantics = true;
    compiler.set_common_options(options);
    allow_all_types_in_subgroups(compiler);
    return with_short_floats(compiler.compile());
  } catch (const spirv_cross::CompilerError& error) {
    fail("{}: SPIRV-Cross cannot write it as GLSL: {}", name, error.what());
  }
}

}  // namespace lanewise::to_spirv
