#pragma once

#include <cstdint>
#include <string>

namespace lanewise::test {

// A GLSL shader whose results Vulkan and maximal reconvergence define to the bit. It reads kInputWords of any values
// at binding 1, and writes kOutputWords for each invocation at binding 0.
struct RandomShader {
  static constexpr uint32_t kInputWords = 1024;
  static constexpr uint32_t kOutputWords = 8;

  std::string text;
  uint32_t invocations = 0;

  // It means the same.
  std::string without_doubles() const { return "#define double float\n" + text; }
};

// `seldom` gives a few reductions and shuffles, most of them where all invocations come.
enum class SubgroupUse : uint8_t { never, seldom, often };

RandomShader random_shader(uint32_t seed, SubgroupUse use);

}  // namespace lanewise::test
