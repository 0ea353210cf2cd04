// What only a Vulkan program can show the sanitizer.

#include "driver/client.h"

namespace lanewise::test {
namespace {

TEST(Sanitizer, SeesThatTwoBindingsAreOneBuffer) {
  const Words spirv = shader(R"(
      layout(local_size_x = 2) in;
      layout(binding = 1) readonly buffer Source { uint source[]; };
      void main() { r[gl_LocalInvocationIndex] = source[1 - gl_LocalInvocationIndex]; })");
  const auto copy = [&](bool is_in_place) {
    return findings_of([&] {
      Client client;
      const host::Buffer first = client.make_buffer(Words{1, 2});
      const host::Buffer second = client.make_buffer(Words{3, 4});
      client.dispatch(client.pipeline_on({storage(first), storage(is_in_place ? first : second)}, spirv));
    });
  };
  EXPECT_EQ(copy(false), "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "data race", copy(true));
}

TEST(Sanitizer, SkipsAnAddressPastItsBuffer) {
  const Words spirv = shader(R"(
      layout(local_size_x = 3) in;
      layout(buffer_reference) buffer Words { uint at[]; };
      void main() { r[2 + gl_LocalInvocationIndex] = Words(pack64(uvec2(r[0], r[1]))).at[gl_LocalInvocationIndex]; })");
  const std::string findings = findings_of([&] {
    Client client;
    const host::Buffer buffer = client.make_buffer(Words{7, 8});
    const auto [low, high] = client.address_of(buffer);
    EXPECT_EQ(client.compute(spirv, {low, high, 1, 1, 1}), (Words{low, high, 7, 8, 0}));
  });
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "is in no buffer; in invocation 2", findings);
}

TEST(Sanitizer, LeavesWhatRobustnessDefines) {
  const Words spirv = shader("void main() { r[0] = r[9] + 5u; }");
  const auto run = [&](bool is_robust) {
    return findings_of(
        [&] { EXPECT_EQ(Client({.validates = true, .is_robust = is_robust}).compute(spirv, {1}), Words{5}); });
  };
  EXPECT_EQ(run(true), "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "out of bounds", run(false));
}

}  // namespace
}  // namespace lanewise::test
