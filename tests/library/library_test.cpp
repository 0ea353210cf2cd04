// Tests the public library, through its header alone.

#include <gtest/gtest.h>
#include <lanewise/lanewise.h>

#include <thread>

namespace lanewise::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr std::string_view kShader = R"(#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
layout(constant_id = 3) const uint scale = 1;
layout(push_constant) uniform P { uint at; };
layout(set = 1, binding = 2) buffer B { uint r[]; };
void main() {
  uint lanes = subgroupAdd(scale) + EXTRA;
  if (gl_LocalInvocationIndex != 0) return;
  r[at] = lanes;
  debugPrintfEXT("at %u", at);
})";

RunResult run(const ComputeShader& shader, Words& words, uint32_t at) {
  return shader.run({1, 1, 1}, {{1, 2, std::as_writable_bytes(std::span(words))}}, std::as_bytes(std::span(&at, 1)));
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Library, CompilesHlslAndGlslOnSeveralThreadsAtOnce) {
  constexpr std::string_view kHlsl = R"(RWStructuredBuffer<uint> r : register(u2, space1);
    [numthreads(1, 1, 1)] void main() { r[0] = 32 + EXTRA; })";
  std::vector<std::jthread> threads;
  for (uint32_t i = 0; i < 4; ++i) {
    threads.emplace_back([=] {
      const ComputeOptions options{.subgroup_size = 32, .definitions = {"EXTRA=" + std::to_string(i)}};
      Words words(1);
      run(i % 2 == 0 ? ComputeShader("a.hlsl", kHlsl, options) : ComputeShader("a.comp", kShader, options), words, 0);
      EXPECT_EQ(words[0], 32 + i);
    });
  }
}

TEST(Library, RunsAShaderWithItsOptions) {
  for (const auto& [target, size] : {std::pair("cpu", 8U), {"interp", 4}, {"gfx1030", 64}, {"dg2", 16}}) {
    const ComputeShader shader("a.comp", kShader, {size, target, "main", {{3, 10}}, {"EXTRA=5"}});
    Words words(2);
    const RunResult result = run(shader, words, 1);
    EXPECT_EQ(words, (Words{0, (10 * size) + 5})) << target;
    EXPECT_EQ(result.printed, "at 1\n");
    EXPECT_TRUE(result.findings.empty());
    EXPECT_EQ(shader.subgroup_size(), size);
    EXPECT_EQ(shader.workgroup_size(), (std::array<uint32_t, 3>{64, 1, 1}));
  }
}

TEST(Library, SkipsAndReportsAStrayWrite) {
  Words words(2);
  const RunResult result = run(ComputeShader("a.comp", kShader, {.definitions = {"EXTRA=0"}}), words, 1 << 30);
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "a.comp:11", result.findings[0]);
  EXPECT_EQ(words, Words(2));
}

TEST(Library, NamesWhatIsWrong) {
  const ComputeShader good("a.comp", kShader, {.definitions = {"EXTRA=0"}});
  const auto compile = [](std::string_view name, std::string_view text, const ComputeOptions& options = {}) {
    return error_of([&] { ComputeShader(name, text, options); });
  };
  const std::vector<std::pair<const char*, std::string>> errors = {
      {"a.comp:9", compile("a.comp", kShader)},
      {"subgroup size is '5'", compile("a.comp", kShader, {5})},
      {"constant 4", compile("a.comp", kShader, {.specializations = {{4, 0}}, .definitions = {"EXTRA=0"}})},
      {"OpenCL driver", compile("a.cl", "kernel void k() {}")},
      {"Vulkan driver", compile("a.comp",
                                "#version 450\nlayout(r32ui, binding = 0) uniform uimage1D i;"
                                "void main() { imageStore(i, 0, uvec4(1)); }")},
      {"absent.comp: cannot read", error_of([] { ComputeShader("absent.comp"); })},
      {"4 bytes of push constants", error_of([&] { good.run({1, 1, 1}, {}); })},
      {"(set 1, binding 2) is missing", error_of([&] { good.run({1, 1, 1}, {}, std::array<std::byte, 4>()); })},
      {"byte", error_of([] { translate_latte(std::array<std::byte, 5>(), LatteStage::pixel); })},
  };
  for (const auto& [part, message] : errors) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, message);
}

TEST(Library, ReturnsTheSanitizersFindingsFromEveryRun) {
  setenv("LANEWISE_SANITIZE", "1", 1);  // NOLINT(concurrency-mt-unsafe): no other thread reads the environment now
  const ComputeShader shader("race.comp", R"(#version 450
    layout(local_size_x = 64) in;
    layout(set = 1, binding = 2) buffer B { uint r[]; };
    void main() { r[0] = gl_LocalInvocationIndex; })");
  unsetenv("LANEWISE_SANITIZE");  // NOLINT(concurrency-mt-unsafe): as above
  for (int repeat = 0; repeat < 2; ++repeat) {
    Words words(1);
    const RunResult result = run(shader, words, 0);
    ASSERT_EQ(result.findings.size(), 1U);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "race.comp:4: error: data race", result.findings[0]);
  }
}

TEST(Library, TranslatesLatte) {
  // These words encode `EXP_DONE PIX0, R0.xyzw`, marked as the end of the program.
  const Words program = {0xc0000000, 0x94200688};
  const Words spirv = translate_latte(std::as_bytes(std::span(program)), LatteStage::pixel);
  constexpr uint32_t kEntryPoint = 15;
  constexpr uint32_t kFragment = 4;
  EXPECT_EQ(spirv.at(0), 0x07230203U);
  const auto entry = std::ranges::find_if(
      spirv.begin() + 5, spirv.end(), [](uint32_t word) { return word > 0xffff && (word & 0xffff) == kEntryPoint; });
  ASSERT_NE(entry, spirv.end());
  EXPECT_EQ(entry[1], kFragment);
}

}  // namespace
}  // namespace lanewise::test
