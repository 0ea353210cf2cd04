// Tests that the SPIR-V back end's output passes SPIRV-Tools' validator and glslang, and means the same when it is read
// again.

#include <spirv-tools/libspirv.hpp>

#include "compiler/generator.h"
#include "compiler/harness.h"
#include "frontend/glsl/source.h"
#include "spirv/write/backend.h"
#include "support/files.h"

namespace lanewise::test {
namespace {

using to_spirv::Audience;

std::vector<uint32_t> rewritten(std::span<const uint32_t> words, Audience audience) {
  Shader shader = spirv::read(std::as_bytes(words), {.name = "test.spv"});
  return to_spirv::compile(shader, audience, {.validate = true}).words;
}

std::string complaints_about(const std::vector<uint32_t>& words) {
  std::string complaints;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  tools.SetMessageConsumer([&](auto, auto, auto, const char* message) { complaints += message; });
  return tools.Validate(words) ? "" : "invalid: " + complaints;
}

void expect_round_trips(const std::string& text, const Launch& launch) {
  const std::vector<uint32_t> original = glsl_to_spirv(text);
  const std::vector<uint32_t> expected = run(from_spirv(original), interpreter(), launch).values();
  ASSERT_NE(expected, std::vector<uint32_t>(expected.size()));

  const std::vector<uint32_t> module = rewritten(original, Audience::driver);
  ASSERT_EQ(complaints_about(module), "");
  EXPECT_EQ(run(from_spirv(module), interpreter(), launch).values(), expected);

  const std::vector<uint32_t> readable = rewritten(original, Audience::people);
  ASSERT_EQ(complaints_about(readable), "");
  const std::string glsl = to_spirv::glsl_of(readable, "test.spv");
  EXPECT_EQ(run(from_spirv(compile_source(glsl, {.path = "ours.comp"})), interpreter(), launch).values(), expected)
      << glsl;
}

TEST(SpirvOutput, KeepsRandomShaders) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const RandomShader shader = random_shader(seed, SubgroupUse::often);
    expect_round_trips(shader.text, {.buffers = {Bytes(size_t{shader.invocations} * RandomShader::kOutputWords * 4),
                                                 random_words(seed, RandomShader::kInputWords)},
                                     .subgroup_size = kSubgroupSizes[seed % kSubgroupSizes.size()],
                                     .push_constants = bytes_of(std::vector{seed})});
  }
}

TEST(SpirvOutput, KeepsMemoryOfEveryKind) {
  expect_round_trips(R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Out { uint words[]; };
    layout(binding = 1) uniform In { uvec2 pair; layout(row_major) mat3x2 matrix; uvec4 table[4]; };
    layout(binding = 2) readonly buffer Narrow { uint8_t bytes[8]; uint64_t wide[]; };
    struct Mixed { uint16_t small; bool flag; uint64_t large; };
    shared Mixed mixed[8];
    shared int lowest;
    void main() {
      const uint primes[4] = {2, 3, 5, 7};
      uint i = gl_LocalInvocationIndex;
      uint own[4] = {i, pair.x, pair.y, floatBitsToUint(matrix[2][1])};
      own[table[i % 4].y % 4] += primes[i % 4];
      mixed[i] = Mixed(uint16_t(bytes[i]), i > 2, wide[i]);
      if (i == 0) lowest = 0;
      barrier();
      atomicMin(lowest, -int(i));
      barrier();
      Mixed other = mixed[7 - i];
      words[i] = own[i % 4] + table[1][i % 4] + other.small + uint(other.flag) + uint(other.large >> 20) + lowest;
      atomicMax(words[8], words.length() + i);
    })",
                     {.buffers = {Bytes(40), random_words(1, 28), random_words(2, 18)}});
}

TEST(SpirvOutput, KeepsBreaksThatLeaveSeveralConstructs) {
  expect_round_trips(R"(
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Out { uint words[]; };
    uint search(uint wanted) {
      for (uint a = 1; a < 4; ++a) {
        for (uint b = 1; b < 5; ++b) {
          switch (a * b) {
            case 2: continue;
            case 6: if (wanted == 6) return 99 + subgroupAdd(1);
            default: if (a * b == wanted) return 10 * a + b;
          }
        }
      }
      return subgroupAdd(100);
    }
    void main() { words[gl_LocalInvocationIndex] = search(gl_LocalInvocationIndex); })",
                     {.buffers = {Bytes(64)}});
}

TEST(SpirvOutput, WritesALoopWithItsTestFirstAsAWhile) {
  const std::string text = R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Results { uint results[]; };
    void main() {
      const uint id = gl_LocalInvocationIndex;
      uint a = id, b = 1, c = 0;
      for (uint i = 0; i < id; ++i) { const uint old = a; a = b; b += old; }
      while (true) { if (c > b) break; c += 3; }
      results[id] = a + 100 * b + 10000 * c;
    })";
  expect_round_trips(text, {.buffers = {Bytes(32)}});
  const std::string glsl = to_spirv::glsl_of(rewritten(glsl_to_spirv(text), Audience::people), "test.spv");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "while (", glsl);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "break;", glsl);
}

TEST(SpirvOutput, IsValidForTheBenchmarkKernels) {
  uint32_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(LANEWISE_TESTS "/../bench/kernels")) {
    if (extension_of(file) != ".comp") continue;
    Shader shader = load_shader(file.path(), {});
    EXPECT_EQ(complaints_about(to_spirv::compile(shader, Audience::driver).words), "") << file;
    ++count;
  }
  EXPECT_GE(count, 12);
}

}  // namespace
}  // namespace lanewise::test
