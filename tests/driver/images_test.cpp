// Tests texel formats, storage images and transfers. The expected bits follow the specification's Formats chapter.

#include "driver/client.h"

namespace lanewise::test {
namespace {

constexpr VkImageLayout kLayout = Picture::kLayout;
constexpr VkImageUsageFlags kStorage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;

struct Texel {
  VkFormat format;
  Words bits;
  Floats colour;
  bool is_storable = true;
};

std::vector<Texel> texels() {
  return {
      {VK_FORMAT_R8_UNORM, {0x33}, {0.2F, 0, 0, 1}},
      {VK_FORMAT_R8G8_SNORM, {0x817f}, {1, -1, 0, 1}},
      {VK_FORMAT_B8G8R8_UNORM, {0xff3300}, {1, 0.2F, 0, 1}},
      {VK_FORMAT_B8G8R8A8_UNORM, {0x6600ff33}, {0, 1, 0.2F, 0.4F}},
      {VK_FORMAT_R8G8B8A8_SRGB, {0x33ff05bc}, {0.502886F, 0.0015176F, 1, 0.2F}, false},
      {VK_FORMAT_R5G6B5_UNORM_PACK16, {0xfaa0}, {1, 1.0F / 3, 0, 1}},
      {VK_FORMAT_B4G4R4A4_UNORM_PACK16, {0x36f0}, {1, 0.4F, 0.2F, 0}},
      {VK_FORMAT_A1R5G5B5_UNORM_PACK16, {0x801f}, {0, 0, 1, 1}},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, {0x7ff00155}, {1.0F / 3, 0, 1, 1.0F / 3}},
      {VK_FORMAT_B10G11R11_UFLOAT_PACK32, {0x702103c0}, {1, 3, 0.5F, 1}},
      {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, {0x89030080}, {1, 3, 0.5F, 1}},
      {VK_FORMAT_R16G16_UNORM, {0x3333ffff}, {1, 0.2F, 0, 1}},
      {VK_FORMAT_R16G16B16_SFLOAT, {0xc0003c00, 0x3800}, {1, -2, 0.5F, 1}},
      {VK_FORMAT_R32G32B32_SFLOAT, bits_of({1, -2, 0.5F}), {1, -2, 0.5F, 1}},
      {VK_FORMAT_R32G32B32A32_SFLOAT, bits_of({1, -2, 0.5F, 9}), {1, -2, 0.5F, 9}},
  };
}

// One pipeline meets more formats than it keeps variants for, so the generic kernel is tested too.
TEST(Formats, AreRead) {
  const Words spirv = shader(R"(layout(binding = 1) uniform sampler2D image;
      void main() { for (int i = 0; i < 4; ++i) r[i] = floatBitsToUint(texelFetch(image, ivec2(0), 0)[i]); })");
  for (const char* target : {"cpu", "interp"}) {
    const Variable variable("LANEWISE_TARGET", target);
    Client client;
    const host::Buffer result = client.make_buffer(Words(4));
    const host::Pipeline pipeline = client.pipeline_on({storage(result), Picture(client, {}).sampled()}, spirv);
    for (const Texel& texel : texels()) {
      const Picture picture(client, {texel.format});
      picture.write(texel.bits);
      client.write_descriptors(pipeline.set, 1, picture.sampled());
      client.dispatch(pipeline);
      for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(floats_of(contents(result))[i], texel.colour[i], 1e-5) << texel.format;
    }
  }
}

TEST(Formats, AreStoredAndCleared) {
  Client client;
  const Words spirv = shader(R"(layout(binding = 1) uniform writeonly image2D image;
      void main() { imageStore(image, ivec2(0), uintBitsToFloat(uvec4(r[0], r[1], r[2], r[3]))); })");
  const host::Buffer colour = client.make_buffer(Words(4));
  const host::Pipeline pipeline =
      client.pipeline_on({storage(colour), Picture(client, {.usage = kStorage}).stored()}, spirv);
  for (const Texel& texel : texels()) {
    const Picture cleared(client, {texel.format});
    VkClearColorValue value{};
    std::ranges::copy(texel.colour, value.float32);
    const VkImageSubresourceRange all = cleared.everything();
    client.run(client.record(
        [&](VkCommandBuffer commands) { vkCmdClearColorImage(commands, cleared.image, kLayout, &value, 1, &all); }));
    EXPECT_EQ(cleared.read(texel.bits.size()), texel.bits) << texel.format;

    if (!texel.is_storable) continue;
    const Picture stored(client, {.format = texel.format, .usage = kStorage});
    std::ranges::copy(bits_of(texel.colour), colour.words.begin());
    client.write_descriptors(pipeline.set, 1, stored.stored());
    client.dispatch(pipeline);
    EXPECT_EQ(stored.read(texel.bits.size()), texel.bits) << texel.format;
  }
}

TEST(Formats, KeepDepthAndStencilApart) {
  Client client;
  const Picture picture(client, {.format = VK_FORMAT_D32_SFLOAT_S8_UINT,
                                 .extent = {2, 2, 1},
                                 .aspects = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT});
  const VkClearDepthStencilValue value{0.25F, 0x107};
  const VkImageSubresourceRange all = picture.everything();
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdClearDepthStencilImage(commands, picture.image, kLayout, &value, 1, &all);
  }));
  EXPECT_EQ(picture.read(1, 0, VK_IMAGE_ASPECT_STENCIL_BIT), Words{0x07070707});
  picture.write({0x04030201}, 0, VK_IMAGE_ASPECT_STENCIL_BIT);
  EXPECT_EQ(floats_of(picture.read(4, 0, VK_IMAGE_ASPECT_DEPTH_BIT)), Floats(4, 0.25F));
  EXPECT_EQ(picture.read(1, 0, VK_IMAGE_ASPECT_STENCIL_BIT), Words{0x04030201});
}

TEST(Formats, HaveTheFeaturesThatVulkanMandates) {
  const Client client;
  const auto features = [&](VkFormat format) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(client.physical, format, &properties);
    return properties;
  };
  EXPECT_TRUE(features(VK_FORMAT_B8G8R8A8_SRGB).optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT);
  EXPECT_TRUE(features(VK_FORMAT_D24_UNORM_S8_UINT).optimalTilingFeatures &
              VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
  EXPECT_TRUE(features(VK_FORMAT_R32G32B32_UINT).bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT);
  EXPECT_EQ(features(VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK).optimalTilingFeatures, 0);
}

TEST(StorageImages, IgnoreWhatLiesOutside) {
  Client client;
  const Picture picture(
      client, {.format = VK_FORMAT_R16_SINT, .extent = {2, 1, 2}, .type = VK_IMAGE_VIEW_TYPE_3D, .usage = kStorage});
  picture.write({0x0002ffff, 0x00040003});
  const Words spirv = shader(R"(layout(local_size_x = 4) in;
      layout(binding = 1, r16i) uniform iimage3D image;
      void main() {
        ivec3 at = ivec3(int(gl_LocalInvocationIndex) - 1, 0, 0);
        r[gl_LocalInvocationIndex] = imageLoad(image, at).x;
        imageStore(image, at, ivec4(7));
      })");
  EXPECT_EQ(client.compute_with({picture.stored()}, spirv, Words(4, 9)), (Words{0, UINT32_MAX, 2, 0}));
  EXPECT_EQ(picture.read(2), (Words{0x00070007, 0x00040003}));
}

TEST(StorageImages, HaveAtomicsOf32And64Bits) {
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT features{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT};
  Client client({.validates = true,
                 .extensions = {VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME},
                 .extension_features = &features});
  const Picture narrow(client, {.format = VK_FORMAT_R32_UINT, .extent = {2, 1, 1}, .usage = kStorage});
  const Picture wide(client, {.format = VK_FORMAT_R64_SINT, .extent = {2, 1, 1}, .usage = VK_IMAGE_USAGE_STORAGE_BIT});
  narrow.write({0, 0});
  wide.write({0, 0, 5, 6});
  const Words spirv = shader(R"(layout(local_size_x = 64) in;
      layout(binding = 1, r32ui) uniform uimage2D narrow;
      layout(binding = 2, r64i) uniform i64image2D wide;
      void main() {
        uint i = gl_LocalInvocationIndex;
        imageAtomicMax(narrow, ivec2(i % 2u, 0), i);
        imageAtomicAdd(wide, ivec2(0), 0x80000001l);
        if (i < 2u) r[i] = unpack32(imageLoad(wide, ivec2(1, 0)).x)[i];
      })");
  EXPECT_EQ(client.compute_with({narrow.stored(), wide.stored()}, spirv, {0, 0}), (Words{5, 6}));
  EXPECT_EQ(narrow.read(2), (Words{62, 63}));
  EXPECT_EQ(wide.read(4), (Words{64, 32, 5, 6}));
}

TEST(Transfers, CopyLayersIntoAVolume) {
  Client client;
  const Picture layers(client, {VK_FORMAT_R8G8B8A8_UINT, {2, 1, 1}, VK_IMAGE_VIEW_TYPE_2D_ARRAY, 3});
  const Picture volume(client, {VK_FORMAT_R32_UINT, {2, 1, 2}, VK_IMAGE_VIEW_TYPE_3D});
  layers.write({1, 2, 3, 4, 5, 6});
  volume.write(Words(4));
  const VkImageCopy region{
      {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 2}, {0, 0, 0}, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {1, 0, 0}, {1, 1, 2}};
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdCopyImage(commands, layers.image, kLayout, volume.image, kLayout, 1, &region);
  }));
  EXPECT_EQ(volume.read(4), (Words{0, 3, 0, 5}));
}

TEST(Transfers, BlitsScaleMirrorAndConvert) {
  Client client;
  const Picture source(client, {VK_FORMAT_R8_UNORM, {4, 1, 1}});
  const Picture destination(client, {.format = VK_FORMAT_R32_SFLOAT, .extent = {4, 1, 1}, .levels = 2});
  source.write({0xff00ffff});
  const VkImageBlit region{{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                           {{4, 0, 0}, {0, 1, 1}},
                           {VK_IMAGE_ASPECT_COLOR_BIT, 1, 0, 1},
                           {{0, 0, 0}, {2, 1, 1}}};
  client.run(client.record([&](VkCommandBuffer commands) {
    vkCmdBlitImage(commands, source.image, kLayout, destination.image, kLayout, 1, &region, VK_FILTER_LINEAR);
  }));
  EXPECT_EQ(floats_of(destination.read(2, 1)), (Floats{0.5F, 1}));
}

}  // namespace
}  // namespace lanewise::test
