// Tests constant tables that are too large for private memory, or for one value.

#include "compiler/harness.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kItems = 64;

uint32_t entry(uint32_t index) { return index * index % 251; }

std::string entries(uint32_t count) { return fmt::format("{}", fmt::join(tabulate(count, entry), ",")); }

std::string shader_with(uint32_t count, const std::string& body) {
  return fmt::format(R"(
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer B {{ uint r[]; }};
      const uint table[] = {{{}}};
      void main() {{ uint i = gl_LocalInvocationIndex; {} }})",
                     entries(count), body);
}

TEST(Tables, AreInConstantMemoryOnceHoweverOftenAShaderIndexesThem) {
  const Module module =
      from_glsl(shader_with(40000, "r[i] = table[i] + table[i * 600]; if (i > 9) r[i] += table[39999 - i];"));
  ASSERT_EQ(VariableLayout(module).size(Space::constant), 160000);
  expect_result(module, {}, tabulate(kItems, [](uint32_t i) {
                  return entry(i) + entry(i * 600) + (i > 9 ? entry(39999 - i) : 0);
                }));
}

TEST(Tables, StayPrivateIfTheShaderChangesItsCopy) {
  for (const char* change :
       {"copy[i + 1] = 1000;", "uint carry = uaddCarry(~0u, 0u, copy[i + 1]); copy[i + 1] += 1000;"}) {
    const Module module = from_glsl(shader_with(
        300, fmt::format("uint copy[300] = table; {} r[i] = copy[i] + copy[i + 1] + table[i + 1];", change)));
    expect_result(module, {}, tabulate(kItems, [](uint32_t i) { return entry(i) + 1000 + entry(i + 1); }));
  }
}

// The table has more words than one value can hold. In its last plane, each row of four ends with that row's index in
// its block of eight.
TEST(Tables, MayInitialiseAGlobalVariable) {
  std::string declarations = R"(
      %c256 = OpConstant %uint 256
      %c33 = OpConstant %uint 33
      %row = OpTypeArray %uint %c4
      %rows = OpTypeArray %row %c8
      %plane = OpTypeArray %rows %c256
      %whole = OpTypeArray %plane %c33
      %to_whole = OpTypePointer Private %whole
      %to_private = OpTypePointer Private %uint
  )";
  const auto repeated = [](const char* id, size_t count) {
    return fmt::format("{}", fmt::join(std::vector(count, id), " "));
  };
  for (int row = 0; row < 8; ++row)
    declarations += fmt::format("%r{0} = OpConstantComposite %row %c9 %c9 %c9 %c{0}\n", row);
  declarations += fmt::format(R"(
      %eight = OpConstantComposite %rows %r0 %r1 %r2 %r3 %r4 %r5 %r6 %r7
      %zeros = OpConstantNull %plane
      %filled = OpConstantComposite %plane {}
      %all = OpConstantComposite %whole {} %filled
      %last = OpConstant %uint 32
      %table = OpVariable %to_whole Private %all)",
                              repeated("%eight", 256), repeated("%zeros", 32));
  const Module module = from_assembly(declarations, R"(
      %place = OpAccessChain %to_private %table %last %c10 %i %c3
      %found = OpLoad %uint %place
      OpStore %mine %found
      OpReturn)");
  expect_result(module, {}, tabulate(8, std::identity()));
}

TEST(Tables, OfAKernelMayHaveMoreScalarsThanAValue) {
  const Module module = from_opencl_c(fmt::format(R"(
      constant uchar other[] = {{3, 4}};
      constant struct {{ short tag; uchar bytes[270000]; constant uchar* link; uint zeros[300000]; }} table = {{7, {{{}}}, other + 1}};
      kernel void test(global uint* r) {{
        uint i = get_global_id(0);
        r[i] = table.bytes[269999 - i * 4000] + table.zeros[i * 4000] + 1000 * *table.link + 10000 * table.tag;
      }})",
                                                  entries(270000)));
  expect_result(module, {}, tabulate(kItems, [](uint32_t i) { return entry(269999 - (i * 4000)) + 74000; }));
}

TEST(Tables, AreRefusedPastTheLimitOfConstantMemory) {
  expect_refusal(
      [] {
        from_opencl_c(R"(
      constant uint a[3 << 20] = {0}, b[3 << 20] = {0};
      kernel void test(global uint* r) { r[0] = a[r[0]] + b[r[0]]; })");
      },
      {"the limit of constant memory is 16777216"});
}

}  // namespace
}  // namespace lanewise::test
