// Tests sampling. The expected values follow the specification's Image Operations chapter.

#include <algorithm>
#include <cmath>
#include <random>

#include "driver/client.h"

namespace lanewise::test {
namespace {

constexpr VkSamplerCreateInfo kLinear{.magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR};

// Evaluates GLSL expressions of type float, in which the image is named `image`.
Floats evaluate(Client& client, const Binding& image, const std::string& type,
                const std::vector<std::string>& expressions) {
  std::string text = "layout(binding = 1) uniform " + type + " image; void main() { int i = 0;";
  for (const std::string& expression : expressions) text += "r[i++] = floatBitsToUint(" + expression + ");";
  return floats_of(client.compute_with({image}, shader(text + "}"), Words(expressions.size())));
}

struct Reference {
  static constexpr int kWidth = 5;
  static constexpr int kHeight = 4;

  Floats texels;
  VkSamplerAddressMode mode;

  int wrap(int i, int size) const {
    const auto modulo = [](int a, int b) { return ((a % b) + b) % b; };
    const auto mirror = [](int n) { return n >= 0 ? n : -(1 + n); };
    switch (mode) {
      case VK_SAMPLER_ADDRESS_MODE_REPEAT: return modulo(i, size);
      case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT: return size - 1 - mirror(modulo(i, 2 * size) - size);
      case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE: return std::clamp(i, 0, size - 1);
      case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER: return std::clamp(i, -1, size);
      default: return std::clamp(mirror(i), 0, size - 1);
    }
  }

  // The border is white.
  float nearest(float u, float v) const {
    const int i = wrap(static_cast<int>(std::floor(u)), kWidth);
    const int j = wrap(static_cast<int>(std::floor(v)), kHeight);
    return i < 0 || i == kWidth || j < 0 || j == kHeight ? 1 : texels[(j * kWidth) + i];
  }

  float linear(float u, float v) const {
    const auto weight = [](float x) { return x - 0.5F - std::floor(x - 0.5F); };
    const auto row = [&](float y) { return std::lerp(nearest(u - 0.5F, y), nearest(u + 0.5F, y), weight(u)); };
    return std::lerp(row(v - 0.5F), row(v + 0.5F), weight(v));
  }
};

TEST(Sampling, FiltersAndWrapsAsSpecified) {
  Client client;
  std::mt19937 random(1);
  Floats texels(size_t{Reference::kWidth} * Reference::kHeight);
  for (float& texel : texels) texel = static_cast<float>(random() % 1000) / 1000;
  const Picture picture(client, {.extent = {Reference::kWidth, Reference::kHeight, 1}});
  picture.write(bits_of(texels));
  // The coordinates are in texels. They keep away from the texels' edges, where rounding would decide the result.
  Floats places(400);
  for (float& place : places) place = (static_cast<float>(random() % 240) / 8) - 15.0625F;
  const Words spirv = shader(R"(layout(local_size_x = 200) in;
      layout(binding = 1) uniform sampler2D image;
      void main() {
        uint i = 2u * gl_LocalInvocationIndex;
        r[i] = floatBitsToUint(textureLod(image, uintBitsToFloat(uvec2(r[i], r[i + 1u])) / textureSize(image, 0), 0).x);
      })");
  for (const VkFilter filter : {VK_FILTER_NEAREST, VK_FILTER_LINEAR}) {
    for (const auto mode : {VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
                            VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                            VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE}) {
      const Binding image = picture.sampled({.magFilter = filter,
                                             .minFilter = filter,
                                             .addressModeU = mode,
                                             .addressModeV = mode,
                                             .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE});
      const Floats results = floats_of(client.compute_with({image}, spirv, bits_of(places)));
      const Reference reference{texels, mode};
      const auto sample = filter == VK_FILTER_LINEAR ? &Reference::linear : &Reference::nearest;
      for (size_t i = 0; i < places.size(); i += 2) {
        ASSERT_NEAR(results[i], (reference.*sample)(places[i], places[i + 1]), 1e-4)
            << "filter " << filter << ", mode " << mode;
      }
    }
  }
}

TEST(Sampling, ChoosesAndBlendsLevels) {
  Client client;
  const Picture picture(client, {.extent = {4, 1, 1}, .type = VK_IMAGE_VIEW_TYPE_1D, .levels = 3});
  for (uint32_t level = 0; level < 3; ++level)
    picture.write(bits_of(Floats(4 >> level, static_cast<float>(8 * level))), level);
  const std::vector<std::string> samples = {"textureLod(image, 0.5, 0.25).x", "textureLod(image, 0.5, 0.75).x",
                                            "textureLod(image, 0.5, 9).x", "textureGrad(image, 0.5, 0.5, 0.0).x",
                                            "float(textureQueryLevels(image))"};
  EXPECT_EQ(evaluate(client, picture.sampled({.maxLod = VK_LOD_CLAMP_NONE}), "sampler1D", samples),
            (Floats{0, 8, 16, 8, 3}));
  const VkSamplerCreateInfo blending{.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .mipLodBias = 0.25F, .maxLod = 1.5F};
  EXPECT_EQ(evaluate(client, picture.sampled(blending), "sampler1D", samples), (Floats{4, 8, 12, 10, 3}));
}

TEST(Sampling, FindsCubeFacesAndFiltersAcrossTheirEdges) {
  Client client;
  const Picture picture(client, {.type = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, .layers = 12});
  picture.write(bits_of({0, 0, 0, 0, 0, 0, 10, 20, 30, 40, 50, 60}));
  std::vector<std::string> samples;
  for (const std::string direction :
       {"2, 0, 0", "-2, 0, 0", "0, 2, 0", "0, -2, 0", "0, 0, 2", "0, 0, -2", "2, 1, 0", "0, -1, -2"}) {
    samples.push_back("textureLod(image, vec4(" + direction + ", 1), 0).x");
  }
  EXPECT_EQ(evaluate(client, picture.sampled(kLinear), "samplerCubeArray", samples),
            (Floats{10, 20, 30, 40, 50, 60, 15, 55}));
}

TEST(Sampling, RoundsTheLayerAndFiltersAVolume) {
  Client client;
  const Picture layers(client, {.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .layers = 2});
  const Picture volume(client, {.extent = {1, 1, 2}, .type = VK_IMAGE_VIEW_TYPE_3D});
  layers.write(bits_of({4, 8}));
  volume.write(bits_of({4, 8}));
  const std::vector<std::string> samples = {"textureLod(image, vec3(0.375), 0).x",
                                            "textureLod(image, vec3(7.625), 0).x"};
  EXPECT_EQ(evaluate(client, layers.sampled(kLinear), "sampler2DArray", samples), (Floats{4, 8}));
  EXPECT_EQ(evaluate(client, volume.sampled(kLinear), "sampler3D", samples), (Floats{5, 7}));
}

TEST(Sampling, GathersOffsetsAndSwizzles) {
  Client client;
  const Picture picture(client, {.extent = {2, 2, 1}});
  picture.write(bits_of({1, 2, 3, 4}));
  const Binding image = picture.sampled({}, {VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_R});
  EXPECT_EQ(evaluate(client, image, "sampler2D",
                     {"dot(textureGather(image, vec2(0.5), 1), vec4(1000, 100, 10, 1))",
                      "textureLodOffset(image, vec2(0.25), 0, ivec2(0, -1)).y",
                      "textureProjLod(image, vec3(3, 1, 4), 0).y", "texelFetch(image, ivec2(1), 0).x"}),
            (Floats{3421, 3, 2, 1}));
}

TEST(Sampling, ComparesBeforeItFilters) {
  Client client;
  const Picture picture(client,
                        {.format = VK_FORMAT_D32_SFLOAT, .extent = {2, 1, 1}, .aspects = VK_IMAGE_ASPECT_DEPTH_BIT});
  picture.write(bits_of({0.5F, 0.75F}));
  const auto results = std::to_array<std::pair<VkCompareOp, float>>({{VK_COMPARE_OP_NEVER, 0},
                                                                     {VK_COMPARE_OP_LESS, 0.25F},
                                                                     {VK_COMPARE_OP_EQUAL, 0.75F},
                                                                     {VK_COMPARE_OP_LESS_OR_EQUAL, 1},
                                                                     {VK_COMPARE_OP_GREATER, 0},
                                                                     {VK_COMPARE_OP_NOT_EQUAL, 0.25F},
                                                                     {VK_COMPARE_OP_GREATER_OR_EQUAL, 0.75F},
                                                                     {VK_COMPARE_OP_ALWAYS, 1}});
  for (const auto& [comparison, expected] : results) {
    VkSamplerCreateInfo sampler = kLinear;
    sampler.compareEnable = VK_TRUE;
    sampler.compareOp = comparison;
    EXPECT_EQ(
        evaluate(client, picture.sampled(sampler), "sampler2DShadow", {"textureLod(image, vec3(0.375, 0.5, 0.5), 0)"}),
        Floats{expected})
        << comparison;
  }
}

TEST(Sampling, LetsEachLanePickItsImageAndSampler) {
  Client client;
  const Picture floats(client, {.extent = {2, 1, 1}});
  const Picture halves(client, {VK_FORMAT_R16_SFLOAT, {2, 1, 1}});
  floats.write(bits_of({4, 8}));
  halves.write({0x40003c00});
  const std::vector both = {floats.sampled().images[0], halves.sampled(kLinear).images[0]};
  const Words spirv = shader(R"(layout(local_size_x = 4) in;
      layout(binding = 1) uniform texture2D images[2];
      layout(binding = 2) uniform sampler samplers[2];
      void main() {
        uint i = gl_LocalInvocationIndex;
        r[i] = floatBitsToUint(textureLod(nonuniformEXT(sampler2D(images[i / 2u], samplers[i % 2u])), vec2(0.375), 0).x);
      })");
  EXPECT_EQ(floats_of(client.compute_with(
                {{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, both}, {VK_DESCRIPTOR_TYPE_SAMPLER, both}}, spirv, Words(4))),
            (Floats{4, 5, 1, 1.25F}));
}

}  // namespace
}  // namespace lanewise::test
