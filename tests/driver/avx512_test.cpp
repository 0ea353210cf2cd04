// Tests code that LLVM 22 compiles wrongly for AVX-512 unless the back end works around it. The results must be right
// on any processor.

#include <fmt/format.h>

#include "driver/easel.h"

namespace lanewise::test {
namespace {

TEST(Avx512, SelectsBitsUnderACondition) {
  constexpr size_t kLanes = 16;
  constexpr uint32_t kField = 0x0ff0;
  Words initial(3 * kLanes);
  for (uint32_t i = 0; i < initial.size(); ++i) initial[i] = (i + 1) * 0x9e3779b9;
  Client client;
  for (const std::string merged : {"(x & 0xff0u) | (y & ~0xff0u)", "(y & ~0xff0u) | (x & 0xff0u)"}) {
    for (const bool keeps_x : {true, false}) {
      for (const uint32_t factor : {1, 3}) {  // with 1, x can come straight from memory
        const Words spirv = shader(fmt::format(R"(layout(local_size_x = 16) in;
            void main() {{
              const uint i = gl_LocalInvocationIndex, x = r[i] * {}u, y = r[i + 16] * 5u, merged = {};
              r[i] = int(r[i + 32]) < 0 ? merged : {};
              barrier();
            }})",
                                               factor, merged, keeps_x ? "x" : "y"));
        Words expected = initial;
        for (uint32_t i = 0; i < kLanes; ++i) {
          const uint32_t x = initial[i] * factor;
          const uint32_t y = initial[i + kLanes] * 5;
          const uint32_t kept = keeps_x ? x : y;
          expected[i] = initial[i + (2 * kLanes)] >> 31 != 0 ? (x & kField) | (y & ~kField) : kept;
        }
        EXPECT_EQ(client.compute(spirv, initial), expected) << merged << keeps_x << factor;
      }
    }
  }
}

// A block of fragments has rows of 8 stencil bytes, and these tests need so many masks that some are spilled.
TEST(Avx512, StoresOnlyTheStencilOfEachRow) {
  constexpr uint32_t kSide = 32;
  constexpr uint32_t kReference = 0x35;
  Client client;
  Easel easel(client, {.width = kSide, .height = kSide, .colours = {}, .depth = VK_FORMAT_D32_SFLOAT_S8_UINT});
  easel.state.fragment_shader = fragment_shader("void main() {}");
  const VkStencilOpState front{VK_STENCIL_OP_INCREMENT_AND_WRAP,
                               VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                               VK_STENCIL_OP_REPLACE,
                               VK_COMPARE_OP_LESS,
                               0xff,
                               0xff,
                               kReference};
  VkStencilOpState back = front;
  back.failOp = VK_STENCIL_OP_INCREMENT_AND_CLAMP;
  back.depthFailOp = VK_STENCIL_OP_ZERO;
  easel.state.tests = {.depthTestEnable = VK_TRUE,
                       .depthWriteEnable = VK_TRUE,
                       .depthCompareOp = VK_COMPARE_OP_LESS,
                       .stencilTestEnable = VK_TRUE,
                       .front = front,
                       .back = back};
  const Easel::Draw draw = easel.draw({easel.at(0, 0), easel.at(kSide - 0.5F, 0), easel.at(0, kSide - 0.5F)});
  client.run(client.record([&](VkCommandBuffer commands) { easel.canvas.render(commands, [&] { draw(commands); }); }));

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the canvas was given a depth format
  const Words words = easel.canvas.depth->read(kSide * kSide / 4, 0, VK_IMAGE_ASPECT_STENCIL_BIT);
  const std::span<const std::byte> stencil = std::as_bytes(std::span(words));
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x)
      ASSERT_EQ(static_cast<int>(stencil[(y * kSide) + x]), x + y + 1 < kSide ? 1 : 0) << x << ", " << y;
  }
}

}  // namespace
}  // namespace lanewise::test
