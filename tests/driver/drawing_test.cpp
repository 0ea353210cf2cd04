// Tests rasterisation and the fixed-function stages. The expected values are worked out from Vulkan's rules.

#include <random>

#include "driver/easel.h"

namespace lanewise::test {
namespace {

host::Canvas::Shape of_floats(uint32_t width, uint32_t height, VkFormat depth = VK_FORMAT_UNDEFINED,
                              VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
  return {width, height, {VK_FORMAT_R32_SFLOAT}, depth, samples};
}

TEST(Drawing, GivesEdgesThroughCentresToTheTopAndLeft) {
  Client client;
  Easel easel(client, of_floats(4, 4));
  easel.add_colours();
  const auto at = [&](float x, float y, float value) { return easel.at(x, y, {value}); };
  EXPECT_EQ(floats_of(easel.render({at(0.5, 0.5, 1), at(3.5, 0.5, 1), at(0.5, 3.5, 1), at(3.5, 0.5, 2), at(0.5, 3.5, 2),
                                    at(3.5, 3.5, 2)})),
            (Floats{1, 1, 1, 0, 1, 1, 2, 0, 1, 2, 2, 0, 0, 0, 0, 0}));
}

// About half of the mesh's vertices lie on sample positions, and its outer ones are far beyond the guard band.
TEST(Drawing, CoversEachSampleOfAMeshOnce) {
  constexpr size_t kPoints = 13;
  for (const auto samples : {VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_4_BIT}) {
    Client client;
    Easel easel(client, of_floats(130, 70, VK_FORMAT_UNDEFINED, samples));
    easel.add_colours();
    std::mt19937 random(samples);
    const auto place = [&](size_t index, float step) {
      if (index == 0 || index == kPoints - 1) return index == 0 ? -1e5F : 1e5F;
      return (static_cast<float>(index - 1) * step) + (static_cast<float>(random() % 16) / 8) - 1;
    };
    std::vector<Vertex> grid;
    for (size_t i = 0; i < kPoints * kPoints; ++i)
      grid.push_back(easel.at(place(i % kPoints, 14), place(i / kPoints, 8), {1}));
    std::vector<Vertex> mesh;
    for (size_t i = 0; i < kPoints * (kPoints - 1); ++i) {
      if (i % kPoints == kPoints - 1) continue;
      for (const size_t k : {i, i + 1, i + kPoints, i + 1, i + kPoints, i + kPoints + 1}) mesh.push_back(grid[k]);
    }
    EXPECT_EQ(floats_of(easel.render(mesh)), Floats(size_t{130} * 70, 1));
  }
}

TEST(Drawing, ResolvesTheStandardSamples) {
  Client client;
  Easel easel(client, of_floats(4, 1, VK_FORMAT_UNDEFINED, VK_SAMPLE_COUNT_4_BIT));
  // The samples are at 1/8, 3/8, 5/8 and 7/8 across.
  const std::vector<Vertex> right = {easel.at(1.25, -50, {8}), easel.at(1.25, 50, {8}), easel.at(90, 0, {8})};
  EXPECT_EQ(floats_of(easel.render(right)), (Floats{0, 6, 8, 8}));
}

TEST(Drawing, InterpolatesInEachMode) {
  Client client;
  Easel easel(client, of_floats(2, 1));
  const std::vector<Vertex> triangle = {easel.at(0, -9, {10}), easel.at(0, 9, {10}), easel.at(2, 0.5, {50}, 0, 3)};
  const std::map<std::string, Floats> expected = {{"", {14, 30}}, {"noperspective", {20, 40}}, {"flat", {10, 10}}};
  for (const auto& [mode, values] : expected) {
    easel.state.fragment_shader =
        fragment_shader("layout(location = 0) " + mode + " in vec4 passed; void main() { result = passed; }");
    const Floats found = floats_of(easel.render(triangle));
    for (size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(found[i], values[i], 1e-4) << mode;
  }
}

TEST(Drawing, ClipsToADistanceThatALoopWrites) {
  Client client;
  Easel easel(client, of_floats(4, 1));
  easel.state.vertex_shader = vertex_shader(R"(
      out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[1]; };
      layout(location = 0) out vec4 passed;
      void main() {
        gl_Position = position;
        passed = value;
        for (int i = 0; i < 1; ++i) gl_ClipDistance[i] = position.x;
      })");
  EXPECT_EQ(floats_of(easel.render(easel.everywhere({1}))), (Floats{0, 0, 1, 1}));
}

TEST(Drawing, KeepsAWideLineInItsViewport) {
  Client client;
  Easel easel(client, of_floats(1, 4));
  easel.state.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  easel.state.rasterization.lineWidth = 9;
  easel.state.dynamic = {VK_DYNAMIC_STATE_VIEWPORT};
  const auto draw = easel.draw({easel.at(0, 2, {1}), easel.at(1, 2, {1})}, [](VkCommandBuffer commands) {
    const VkViewport viewport{0, 1, 1, 2, 0, 1};
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdDraw(commands, 2, 1, 0, 0);
  });
  EXPECT_EQ(floats_of(easel.render({draw})), (Floats{0, 1, 1, 0}));
}

TEST(Drawing, RestartsStripsInEachInstanceOfAnIndirectDraw) {
  Client client;
  Easel easel(client, of_floats(3, 1));
  easel.add_colours();
  easel.state.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  easel.state.restarts = true;
  std::vector<Vertex> posts;
  for (const float x : {9.0F, 0.0F, 1.0F, 2.0F, 3.0F})
    posts.insert(posts.end(), {easel.at(x, 0, {1}), easel.at(x, 1, {1})});
  const host::Buffer indices = client.make_buffer(Words{7, 0, 1, 2, 3, UINT32_MAX, 4, 5, 6, 7});
  const host::Buffer command = client.make_buffer(Words{9, 5, 1, 2, 0});
  const auto draw = easel.draw(posts, [&](VkCommandBuffer commands) {
    vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexedIndirect(commands, command.handle, 0, 1, 0);
  });
  EXPECT_EQ(floats_of(easel.render({draw})), (Floats{5, 0, 5}));
}

// There are more primitives than a scene holds at once.
TEST(Drawing, KeepsTheOrderOfPrimitives) {
  constexpr uint32_t kCount = 40'000;
  Client client;
  Easel easel(client, of_floats(70, 1));
  easel.state.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  std::vector<Vertex> points;
  for (uint32_t i = 1; i <= kCount; ++i) points.push_back(easel.at(64, 0.5, {static_cast<float>(i)}));
  Floats expected(70);
  std::fill_n(&expected[62], 4, kCount);
  EXPECT_EQ(floats_of(easel.render(points)), expected);
}

TEST(Drawing, CountsTheSamplesThatPass) {
  Client client;
  Easel easel(client, of_floats(30, 10, VK_FORMAT_D16_UNORM, VK_SAMPLE_COUNT_4_BIT));
  VkQueryPool pool = client.make(vkCreateQueryPool, vkDestroyQueryPool,
                                 {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
  vkResetQueryPool(client.device, pool, 0, 1);
  easel.state.tests = {.depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS};
  const auto left = easel.draw({easel.at(3, -50), easel.at(3, 50), easel.at(-90, 0)});
  easel.state.fragment_shader = fragment_shader("void main() { if (gl_FragCoord.y < 2) discard; result = vec4(1); }");
  easel.render({left, easel.draw(easel.everywhere({}, 0.5), [&](VkCommandBuffer commands) {
                  vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
                  vkCmdDraw(commands, 3, 1, 0, 0);
                  vkCmdEndQuery(commands, pool, 0);
                })});
  uint32_t passed = 0;
  EXPECT_EQ(vkGetQueryPoolResults(client.device, pool, 0, 1, sizeof(passed), &passed, sizeof(passed), 0), VK_SUCCESS);
  EXPECT_EQ(passed, 27U * 8 * 4);
}

TEST(Drawing, GivesADepthBiasOfOneAnotherDepth) {
  for (const VkFormat depth : {VK_FORMAT_D16_UNORM, VK_FORMAT_X8_D24_UNORM_PACK32, VK_FORMAT_D32_SFLOAT}) {
    Client client;
    Easel easel(client, of_floats(64, 64, depth));
    const auto slope = [&](float value) {
      return easel.draw(
          {easel.at(0, 0, {value}, 0.55), easel.at(128, 0, {value}, 0.9), easel.at(0, 128, {value}, 0.7)});
    };
    easel.state.tests = {.depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS};
    const auto first = slope(1);
    easel.state.rasterization.depthBiasEnable = VK_TRUE;
    easel.state.rasterization.depthBiasConstantFactor = -1;
    EXPECT_EQ(floats_of(easel.render({first, slope(2)})), Floats(size_t{64} * 64, 2)) << depth;
  }
}

TEST(Drawing, ReadsTheLastSubpassAsAnInput) {
  Client client;
  Easel easel(client, of_floats(2, 1));
  const host::Canvas first(client, easel.canvas.shape);
  const VkAttachmentDescription cleared{.format = VK_FORMAT_R32_SFLOAT,
                                        .samples = VK_SAMPLE_COUNT_1_BIT,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                        .finalLayout = Picture::kLayout};
  const std::array attachments = {cleared, cleared};
  const VkAttachmentReference early{0, Picture::kLayout};
  const VkAttachmentReference late{1, Picture::kLayout};
  const auto subpasses = std::to_array<VkSubpassDescription>({
      {.colorAttachmentCount = 1, .pColorAttachments = &early},
      {.inputAttachmentCount = 1, .pInputAttachments = &early, .colorAttachmentCount = 1, .pColorAttachments = &late},
  });
  const VkSubpassDependency order{0,
                                  1,
                                  VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                  VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT};
  VkRenderPass pass = client.make(
      vkCreateRenderPass, vkDestroyRenderPass,
      {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 2, attachments.data(), 2, subpasses.data(), 1, &order});
  const std::array views = {first.colours[0].view(), easel.canvas.colours[0].view()};
  VkFramebuffer framebuffer =
      client.make(vkCreateFramebuffer, vkDestroyFramebuffer,
                  {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 2, views.data(), 2, 1, 1});

  easel.state.render_pass = pass;
  const auto left = easel.draw({easel.at(1, -9, {3}), easel.at(1, 9, {3}), easel.at(-9, 0, {3})});
  easel.state.subpass = 1;
  easel.state.bindings = {{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, {{nullptr, views[0], Picture::kLayout}}}};
  easel.state.fragment_shader = fragment_shader(R"(
      layout(input_attachment_index = 0, binding = 0) uniform subpassInput before;
      void main() { result = 10 * subpassLoad(before); })");
  const auto all = easel.draw(easel.everywhere());
  const std::array<VkClearValue, 2> clears = {{{.color = {{7}}}}};
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {.extent = {2, 1}}, 2, clears.data()};
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    left(commands);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    all(commands);
    vkCmdEndRenderPass(commands);
  }));
  EXPECT_EQ(floats_of(easel.canvas.pixels()), (Floats{30, 70}));
}

// Rows of 0 and 1 alternate, and each pixel spans one row and eight columns.
TEST(Drawing, FiltersAnisotropically) {
  Client client;
  Easel easel(client, of_floats(1, 2));
  const Picture stripes(client, {.extent = {8, 2, 1}, .levels = 2});
  stripes.write(bits_of({0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}));
  stripes.write(bits_of(Floats(4, 0.5)), 1);
  easel.state.fragment_shader = fragment_shader(R"(
      layout(binding = 0) uniform sampler2D stripes;
      void main() { result = texture(stripes, gl_FragCoord.xy / vec2(1, 2)); })");
  const auto with = [&](VkBool32 is_anisotropic, VkFilter minifying) {
    easel.state.bindings = {stripes.sampled({.magFilter = VK_FILTER_LINEAR,
                                             .minFilter = minifying,
                                             .anisotropyEnable = is_anisotropic,
                                             .maxAnisotropy = 8,
                                             .maxLod = 9})};
    return floats_of(easel.render(easel.everywhere()));
  };
  EXPECT_EQ(with(VK_FALSE, VK_FILTER_LINEAR), (Floats{0.5, 0.5}));
  for (const VkFilter minifying : {VK_FILTER_LINEAR, VK_FILTER_NEAREST}) {
    const Floats sharp = with(VK_TRUE, minifying);
    EXPECT_NEAR(sharp[0], 0, 1e-5);
    EXPECT_NEAR(sharp[1], 1, 1e-5);
  }
}

TEST(Drawing, KeepsASharedExponentWithItsMaskedChannels) {
  Client client;
  Easel easel(client, {2, 1, {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32}});
  const Easel::Draw first = easel.draw(easel.everywhere({1, 0.5, 0.25, 1}));
  easel.state.blend.colorWriteMask = VK_COLOR_COMPONENT_A_BIT;
  const Easel::Draw second = easel.draw(easel.everywhere({100, 100, 100, 1}));
  EXPECT_EQ(easel.render({first, second}), Words(2, (16U << 27) | (64 << 18) | (128 << 9) | 256));
}

}  // namespace
}  // namespace lanewise::test
