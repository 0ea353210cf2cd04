// Tests the CPU back end's special forms of memory access, and its merging of small workgroups. Each buffer ends at a
// guard page, so an access past it faults.

#include "compiler/harness.h"

namespace lanewise::test {
namespace {

constexpr const char* kResult = "layout(binding = 0) buffer B { uint r[]; };";

TEST(Accesses, GatherNarrowValuesUpToTheLastByte) {
  const auto check = [](const char* type, auto example) {
    const Module module = from_glsl(fmt::format(R"({}
        layout(local_size_x = 64) in;
        layout(binding = 1) readonly buffer T {{ {} table[]; }};
        void main() {{ uint i = gl_LocalInvocationIndex; if (i % 5 != 1) r[i] = uint(table[i * 7 % 12]); }})",
                                                kResult, type));
    expect_result(module, {{{}, bytes_of(tabulate<decltype(example)>(12, [](uint32_t i) { return 200 + i; }))}},
                  tabulate(64, [](uint32_t i) { return i % 5 != 1 ? 200 + (i * 7 % 12) : 0; }));
  };
  check("uint8_t", uint8_t());
  check("uint16_t", uint16_t());
}

TEST(Accesses, GatherPairsAndScatterStructures) {
  for (const uint32_t active : {64, 41}) {
    const Module module = from_glsl(fmt::format(R"(
        layout(local_size_x = 64) in;
        struct S {{ uint a, b, c, gap, e; }};
        layout(binding = 0) buffer B {{ S r[]; }};
        layout(binding = 1) readonly buffer T {{ uvec2 pairs[]; }};
        void main() {{
          uint i = gl_LocalInvocationIndex;
          if (i >= {}) return;
          uvec2 pair = pairs[i * 3 % 7];
          r[i].a = pair.y;
          r[i].b = pair.x;
          r[i].c = i;
        }})",
                                                active));
    expect_result(module, {{{}, bytes_of(tabulate(14, std::identity()))}}, tabulate(64 * 5, [&](uint32_t word) {
                    const uint32_t i = word / 5;
                    const uint32_t first = 2 * (i * 3 % 7);
                    return i < active ? std::array<uint32_t, 5>{first + 1, first, i}[word % 5] : 0;
                  }));
  }
}

TEST(Accesses, FollowARemainderRoundItsEnd) {
  const Module module = from_glsl(std::string(kResult) + R"(
      layout(local_size_x = 8, local_size_y = 8) in;
      layout(push_constant) uniform P { uint start, n; };
      layout(binding = 1) readonly buffer T { uint table[]; };
      void main() {
        uint x = start + gl_GlobalInvocationID.x;
        r[gl_LocalInvocationID.y * 40 + gl_GlobalInvocationID.x] = table[x % n] + 1000 * table[x / n % 64];
      })");
  for (const uint32_t start : {0U, 5U, UINT32_MAX - 11}) {
    for (const uint32_t n : {1, 7, 8, 9, 21}) {
      expect_result(module,
                    {{{}, bytes_of(tabulate(64, std::identity()))}, 32, {5, 1, 1}, bytes_of(std::vector{start, n})},
                    tabulate(8 * 40, [&](uint32_t i) {
                      const uint32_t x = start + (i % 40);
                      return (x % n) + (1000 * (x / n % 64));
                    }));
    }
  }
}

TEST(Workgroups, ThatShareAGangKeepTheirIdsAndPrivateArrays) {
  for (const auto& [width, height] : {std::pair(1U, 1U), {2, 1}, {3, 1}, {2, 2}, {1, 5}, {8, 1}}) {
    const Module module = from_glsl(fmt::format(R"({}
        layout(local_size_x = {}, local_size_y = {}) in;
        void main() {{
          uint own[40];
          for (uint i = 0; i < 40; ++i) own[(i + gl_WorkGroupID.x) % 40] = i;
          uvec2 at = gl_GlobalInvocationID.xy;
          atomicAdd(r[at.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + at.x], own[39] + 100 * gl_LocalInvocationIndex);
        }})",
                                                kResult, width, height));
    const uint32_t row = 37 * width;
    expect_result(module, {.workgroups = {37, 3, 1}}, tabulate(row * 3 * height, [&](uint32_t i) {
                    return 39 - (i % row / width) + (100 * ((i / row % height * width) + (i % width)));
                  }));
  }
}

}  // namespace
}  // namespace lanewise::test
