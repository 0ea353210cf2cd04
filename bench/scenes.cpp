#include "scenes.h"

#include <array>
#include <cmath>
#include <random>

namespace lanewise::bench {
namespace {

// The landscape has 262,144 triangles, of a few pixels each.
Scene::Draws set_up_triangles(host::Session& session, host::Drawing& drawing) {
  constexpr uint32_t kColumns = 512;
  constexpr uint32_t kRows = 256;
  host::Floats vertices;
  Words indices;
  for (uint32_t row = 0; row <= kRows; ++row) {
    for (uint32_t column = 0; column <= kColumns; ++column) {
      const float x = (2 * static_cast<float>(column) / kColumns) - 1;
      const float y = (2 * static_cast<float>(row) / kRows) - 1;
      vertices.insert(vertices.end(),
                      {x, y, 0.06F * std::sin(12 * x) * std::cos(15 * y), -0.72F * std::cos(12 * x) * std::cos(15 * y),
                       0.9F * std::sin(12 * x) * std::sin(15 * y), 1});
      const uint32_t here = (row * (kColumns + 1)) + column;
      const uint32_t beyond = here + kColumns + 1;
      if (row < kRows && column < kColumns)
        indices.insert(indices.end(), {here, here + 1, beyond, beyond, here + 1, beyond + 1});
    }
  }
  drawing.streams = {{0, 6 * sizeof(float)}};
  drawing.attributes = {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0}, {1, 0, VK_FORMAT_R32G32B32_SFLOAT, 3 * sizeof(float)}};
  drawing.rasterization.cullMode = VK_CULL_MODE_BACK_BIT;
  drawing.tests = {.depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS};
  return [stream = session.make_buffer(host::bits_of(vertices)),
          list = session.make_buffer(indices)](VkCommandBuffer commands) {
    const VkDeviceSize offset = 0;
    vkCmdBindVertexBuffers(commands, 0, 1, &stream.handle, &offset);
    vkCmdBindIndexBuffer(commands, list.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, list.words.size(), 1, 0, 0, 0);
  };
}

Scene::Draws set_up_shading(host::Session&, host::Drawing&) {
  return [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); };
}

// Makes a texture of gradients with a little noise. Its levels look alike, since drivers may choose different ones.
host::Binding make_texture(host::Session& session, uint32_t seed) {
  constexpr uint32_t kLevels = 11;
  constexpr uint32_t kSide = 1 << (kLevels - 1);
  const host::Picture picture(session,
                              {.format = VK_FORMAT_R8G8B8A8_UNORM, .extent = {kSide, kSide, 1}, .levels = kLevels});
  std::mt19937 random(seed);
  for (uint32_t level = 0; level < kLevels; ++level) {
    const uint32_t side = kSide >> level;
    const auto wave = [&](size_t at) {
      return static_cast<uint32_t>(std::abs((((2.0 * static_cast<double>(at)) + 1) * 240 / side) - 240));
    };
    Words texels(size_t{side} * side);
    for (size_t i = 0; i < texels.size(); ++i)
      texels[i] = (wave(i % side) | (wave(i / side) << 8) | 0xf0600000) + (random() & 0x0f0f0f0f);
    picture.write(texels, level);
  }
  return picture.sampled({.magFilter = VK_FILTER_LINEAR,
                          .minFilter = VK_FILTER_LINEAR,
                          .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                          .maxLod = VK_LOD_CLAMP_NONE});
}

Scene::Draws set_up_textures(host::Session& session, host::Drawing& drawing) {
  for (uint32_t seed = 0; seed < 3; ++seed) drawing.bindings.push_back(make_texture(session, seed));
  drawing.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  return [](VkCommandBuffer commands) { vkCmdDraw(commands, 4, 1, 0, 0); };
}

// About 20 of the squares cover each pixel.
Scene::Draws set_up_overdraw(host::Session&, host::Drawing& drawing) {
  drawing.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  drawing.blend.blendEnable = VK_TRUE;
  drawing.blend.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA;
  drawing.blend.srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE;
  drawing.blend.dstColorBlendFactor = drawing.blend.dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
  return [](VkCommandBuffer commands) { vkCmdDraw(commands, 4, 110, 0, 0); };
}

}  // namespace

Measurement Scene::measure(const Driver& driver, unsigned runs) const {
  const std::unique_ptr<host::Session> opened = driver.open();
  host::Session& session = *opened;
  const host::Canvas canvas(session, {.width = 1280, .height = 720, .depth = depth});
  host::Drawing drawing{compile_shader("scenes/" + name + ".vert"), compile_shader("scenes/" + name + ".frag")};
  const Draws draws = set_up(session, drawing);
  const Times times = time_commands(session, runs, [&] {
    const host::Pipeline pipeline = make_pipeline(session, canvas.shape, drawing);
    return session.record([&](VkCommandBuffer commands) {
      pipeline.bind(commands);
      canvas.render(commands, [&] { draws(commands); });
    });
  });
  return {times, canvas.pixels()};
}

std::vector<Scene> scenes() {
  return {
      {"triangles", "262,144 lit triangles, depth-tested", VK_FORMAT_D32_SFLOAT, set_up_triangles},
      {"shading", "a ray march in each pixel", VK_FORMAT_UNDEFINED, set_up_shading},
      {"textures", "three trilinear lookups in each pixel", VK_FORMAT_UNDEFINED, set_up_textures},
      {"overdraw", "110 large blended squares", VK_FORMAT_UNDEFINED, set_up_overdraw},
  };
}

bool look_alike(std::span<const uint32_t> a, std::span<const uint32_t> b) {
  constexpr int kRounding = 4;
  const std::span<const std::byte> first = std::as_bytes(a);
  const std::span<const std::byte> second = std::as_bytes(b);
  size_t unlike = 0;
  for (size_t i = 0; i < first.size(); ++i)
    unlike += std::abs(std::to_integer<int>(first[i]) - std::to_integer<int>(second[i])) > kRounding ? 1 : 0;
  return unlike <= first.size() / 500;
}

}  // namespace lanewise::bench
