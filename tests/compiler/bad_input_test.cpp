#include <random>

#include "compiler/generator.h"
#include "compiler/harness.h"
#include "ir/text.h"

namespace lanewise::test {
namespace {

constexpr const char* kSmall = "layout(binding = 0) buffer B { uint x; }; void main() { x = 5u; }";

void expect_refused_file(const std::string& name, const std::string& contents, std::vector<std::string> parts) {
  parts.push_back(name);
  expect_refusal([&] { load_shader(name, contents, {}); }, parts);
}

void expect_refused_blocks(const std::string& blocks, std::vector<std::string> parts) {
  parts.emplace_back("test.spvasm: byte ");
  expect_refusal([&] { from_assembly("", blocks); }, parts);
}

TEST(BadInput, Files) {
  expect_refused_file("a.spv", "", {"empty"});
  expect_refused_file("a.comp", "\xEF\xBB\xBF\r\n", {"empty"});
  expect_refused_file("a.spv", "#version 450", {"byte 0", "not SPIR-V"});
  expect_refused_file("a.comp", std::string("\xff\xfe#\0v\0", 6), {"UTF-8"});
  expect_refused_file("a.comp", "#version 450\nvoid main() {\n  int x = ;\n}", {"a.comp:3:", "syntax error"});
  expect_refused_file("a.comp", "#version 450\n#include \"absent.h\"\nvoid main() {}", {"a.comp:2:", "absent.h"});
  expect_refused_file("a.hlsl", "[numthreads(1, 1, 1)] void other() {}", {"main"});
  expect_refused_file("a.spvasm", "OpCapability Shader\nOpNonsense", {"a.spvasm:2:1:", "OpNonsense"});
  expect_refused_file("a.spvasm", "OpCapability Geometry", {"byte 20", "capability Geometry is not supported"});
  expect_refused_file("a.spvasm", "OpCapability Shader", {"no entry point"});
}

TEST(BadInput, Instructions) {
  expect_refused_blocks("%x = OpIAdd %uint %i %999\nOpReturn", {"OpIAdd", "id 999 is unknown"});
  expect_refused_blocks("%x = OpIAdd %uint %i %uint\nOpReturn", {"OpIAdd", "is not a constant"});
  expect_refused_blocks("%x = OpFAdd %uint %i %i\nOpReturn", {"fadd has (i32 i32)"});
  expect_refused_blocks("%x = OpIAdd %float %i %i\nOpReturn", {"types disagree"});
  expect_refused_blocks("%x = OpCompositeExtract %uint %i 3\nOpReturn", {"index 3"});
  expect_refused_blocks("OpBranch %999", {"id 999 is not a block"});
  expect_refused_blocks("OpBranch %again\n%again = OpLabel\nOpBranch %again", {"not structured"});
  expect_refused_blocks("%x = OpFunctionCall %void %main\nOpReturn", {"recursion"});
  expect_refused_blocks("OpKill", {"OpKill", "fragment shader"});
}

TEST(BadInput, ADistanceBetweenEmptyStructs) {
  expect_refused_file("a.spvasm", R"(
    OpCapability Kernel
    OpCapability Addresses
    %opencl = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "main"
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %empty = OpTypeStruct
    %nothing = OpConstantNull %empty
    %procedure = OpTypeFunction %void
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %far = OpExtInst %float %opencl distance %nothing %nothing
    OpReturn
    OpFunctionEnd)",
                      {"OpExtInst", "sizes do not fit"});
}

TEST(BadInput, WhatExceedsALimit) {
  expect_refusal([] { from_glsl("layout(local_size_x = 64, local_size_y = 64) in; void main() {}"); },
                 {"64x64x1", "1024"});
  expect_refusal([] { from_glsl("shared float big[20000]; void main() { big[0] = 1; }"); }, {"'big'", "65536"});
  expect_refusal([] { from_glsl("void main() { float big[1 << 28]; big[0] = 1; }"); }, {"'big'", "262144"});
  std::string doubling = "layout(binding = 0) buffer B { uint x; }; void f0() { x += 1u; }\n";
  for (int i = 1; i < 40; ++i) doubling += fmt::format("void f{0}() {{ f{1}(); f{1}(); }}\n", i, i - 1);
  expect_refusal([&] { run(from_glsl(doubling + "void main() { f39(); }"), compilers()[0], {}); },
                 {"test.spv", "limit"});
}

TEST(BadInput, EveryTruncationIsRefused) {
  const std::vector<uint32_t> words = glsl_to_spirv(kSmall);
  for (size_t size = 0; size < words.size() * 4; ++size) {
    expect_refusal([&] { spirv::read(std::as_bytes(std::span(words)).first(size), {"cut.spv"}); }, {"cut.spv: "});
  }
}

// A garbled module must either be refused with a message, or be valid and compile.
TEST(BadInput, GarbledModulesDoNoHarm) {
  uint32_t refused = 0;
  uint32_t accepted = 0;
  for (uint32_t seed = 0; seed < 4; ++seed) {
    const std::vector<uint32_t> plain = glsl_to_spirv(random_shader(seed, SubgroupUse::often).text);
    const std::vector<uint32_t> original = seed % 2 == 0 ? plain : optimized_by_spirv_tools(plain);
    std::mt19937 random(seed);
    for (int trial = 0; trial < 500; ++trial) {
      std::vector<uint32_t> words = original;
      uint32_t& word = words[random() % words.size()];
      word = std::array<uint32_t, 4>{word + 1, word ^ (1U << (random() % 32)), words[random() % words.size()],
                                     ~0U}[trial % 4];
      try {
        Module module = from_spirv(words);
        optimize(module, {}, {.validate = true});
        if (++accepted % 40 == 0)
          make_kernel(std::move(module), compilers().back().settings, {.passes = {.validate = true}});
      } catch (const InputError& error) {
        ASSERT_TRUE(std::string_view(error.what()).starts_with("test.")) << error.what();
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_GT(accepted, 100);
}

TEST(UnusualInput, ByteSwappedSpirvIsTheSame) {
  std::vector<uint32_t> words = glsl_to_spirv(kSmall);
  const std::string expected = print_module(from_spirv(words));
  for (uint32_t& word : words) word = __builtin_bswap32(word);
  EXPECT_EQ(print_module(from_spirv(words)), expected);
}

}  // namespace
}  // namespace lanewise::test
