// Generates random compute shaders, whose results on every target are compared with those of the interpreter.
#pragma once

#include <cstdint>
#include <string>

namespace lanewise::test {

// Holds a GLSL shader whose results Vulkan and maximal reconvergence define to the bit. It reads kInputWords of any
// values at binding 1, and writes kOutputWords for each invocation at binding 0.
struct RandomShader {
  static constexpr uint32_t kInputWords = 1024;
  static constexpr uint32_t kOutputWords = 8;

  std::string text;
  uint32_t invocations = 0;

  // Returns a version for targets that have no doubles, which gives the same results.
  std::string without_doubles() const { return "#define double float\n" + text; }
};

// `seldom` gives a few reductions and shuffles, most of them outside divergent control flow.
enum class SubgroupUse : uint8_t { never, seldom, often };

RandomShader random_shader(uint32_t seed, SubgroupUse use);

}  // namespace lanewise::test
