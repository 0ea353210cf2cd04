// Works out what the device can do with each format. It supports the BC formats, R64_UINT, R64_SINT, and every
// uncompressed format that has one plane and channels of at most 32 bits.

#include "driver/vulkan/resources/formats.h"

#include <bit>
#include <map>

#include "driver/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

using Features = VkFormatFeatureFlags2;

constexpr Features kCopies = VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
constexpr Features kSampling = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
constexpr Features kWithoutFormat =
    VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
constexpr Features kAttachments =
    VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;

// Describes how the driver stores a VkFormat, and which features it supports for it.
struct Format {
  std::vector<TexelFormat> planes;
  Features of_images = 0;
  Features of_buffers = 0;
  VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
  const image::BlockFormat* blocks = nullptr;

  // Compressed formats have no linear tiling, since the host could then write blocks that would never be decoded.
  Features with_tiling(VkImageTiling tiling) const {
    return blocks != nullptr && tiling == VK_IMAGE_TILING_LINEAR ? 0 : of_images;
  }
};

void allow_storage(Format& format, std::string_view name) {
  format.of_images |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | kWithoutFormat;
  format.of_buffers |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | kWithoutFormat;
  if (!name.starts_with("R32_") && !name.starts_with("R64_")) return;
  format.of_images |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
  format.of_buffers |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
}

Format describe_colour(std::string_view name, const TexelFormat& texel) {
  Format format{{texel}, kCopies};
  const Encoding encoding = texel.channels[0].encoding;
  // The signed 10-bit integer formats are not offered for storage. Vulkan makes that optional, and Khronos's
  // conformance test for it expects other values than the test's own shader writes.
  const bool is_untestable = name.ends_with("10_SINT_PACK32");
  if (encoding != Encoding::srgb && !is_untestable) allow_storage(format, name);
  if (name.starts_with("R64_")) return format;
  format.of_images |= kSampling | VK_FORMAT_FEATURE_2_BLIT_DST_BIT | VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT;
  if (!texel.is_integer()) {
    format.of_images |=
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT;
  }
  if (encoding != Encoding::srgb) {
    format.of_buffers |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
  }
  return format;
}

Format describe_depth_or_stencil(const TexelFormat& texel) {
  Format format{
      {texel},
      kCopies | kSampling | VK_FORMAT_FEATURE_2_BLIT_DST_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT};
  format.aspects = texel.is_integer() ? VK_IMAGE_ASPECT_STENCIL_BIT : VK_IMAGE_ASPECT_DEPTH_BIT;
  if (!texel.is_integer()) {
    format.of_images |=
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
  }
  return format;
}

Format describe_compressed(const image::BlockFormat& blocks) {
  Format format{.of_images = kCopies | kSampling | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
                .blocks = &blocks};
  if (const std::optional<TexelFormat> texel = TexelFormat::named(blocks.decoded)) format.planes = {*texel};
  return format;
}

std::map<VkFormat, Format> describe_all() {
  constexpr auto kNames = std::to_array<std::pair<VkFormat, std::string_view>>({
#define FORMAT(name) {VK_FORMAT_##name, #name},
#include "vulkan_tables/formats.inc"
#undef FORMAT
  });
  constexpr auto kDepthOfCombined = std::to_array<std::pair<VkFormat, VkFormat>>({
      {VK_FORMAT_D16_UNORM_S8_UINT, VK_FORMAT_D16_UNORM},
      {VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_X8_D24_UNORM_PACK32},
      {VK_FORMAT_D32_SFLOAT_S8_UINT, VK_FORMAT_D32_SFLOAT},
  });
  std::map<VkFormat, Format> formats = {{VK_FORMAT_UNDEFINED, {}}};
  for (const auto& [number, name] : kNames) {
    if (const std::optional<TexelFormat> texel = TexelFormat::named(name)) {
      formats[number] =
          name.find_first_of("DSX") == 0 ? describe_depth_or_stencil(*texel) : describe_colour(name, *texel);
    }
    for (const image::BlockFormat& blocks : image::block_formats()) {
      if (blocks.name == name) formats[number] = describe_compressed(blocks);
    }
  }
  for (const auto& [combined, depth] : kDepthOfCombined) {
    formats[combined] = formats.at(depth);
    formats[combined].planes.push_back(formats.at(VK_FORMAT_S8_UINT).planes[0]);
    formats[combined].aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
  }
  return formats;
}

// A format that is not supported gets a description that has no features.
const Format& format_of(VkFormat format) {
  static const std::map<VkFormat, Format> kFormats = describe_all();
  return kFormats.at(kFormats.contains(format) ? format : VK_FORMAT_UNDEFINED);
}

VkImageUsageFlags usages_with(Features features) {
  constexpr auto kNeeds = std::to_array<std::pair<VkImageUsageFlags, Features>>({
      {VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, kCopies},
      {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT},
      {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT},
      {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT, kAttachments},
  });
  VkImageUsageFlags usages = 0;
  for (const auto& [usage, needs] : kNeeds) usages |= (features & needs) != 0 ? usage : 0;
  return usages;
}

// Returns the features of the format, together with those of any other format that can view the same texels.
Features features_of_views(VkFormat format) {
  const Features own = format_of(format).of_images;
  const bool is_colour = own != 0 && aspects_of(format) == VK_IMAGE_ASPECT_COLOR_BIT && blocks_of(format) == nullptr;
  return is_colour ? own | format_of(VK_FORMAT_R32_UINT).of_images : own;
}

}  // namespace

std::span<const TexelFormat> planes_of(VkFormat format) {
  if (format_of(format).of_images == 0) throw Failure{VK_ERROR_FORMAT_NOT_SUPPORTED};
  return format_of(format).planes;
}

VkImageAspectFlags aspects_of(VkFormat format) { return format_of(format).aspects; }

const image::BlockFormat* blocks_of(VkFormat format) { return format_of(format).blocks; }

std::array<uint32_t, 4> clear_colour(VkImageAspectFlags aspect, const VkClearValue& value) {
  if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) return {value.depthStencil.stencil & UINT8_MAX};
  if (aspect == VK_IMAGE_ASPECT_COLOR_BIT) return std::to_array(value.color.uint32);
  return {std::bit_cast<uint32_t>(value.depthStencil.depth)};
}

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat format, VkFormatProperties* properties) {
  const auto older = [](Features features) { return static_cast<VkFormatFeatureFlags>(features & INT32_MAX); };
  const Format& about = format_of(format);
  *properties = {older(about.with_tiling(VK_IMAGE_TILING_LINEAR)), older(about.of_images), older(about.of_buffers)};
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format, VkFormatProperties2* properties) {
  GetPhysicalDeviceFormatProperties(physical, format, &properties->formatProperties);
  const Format& about = format_of(format);
  fill_next<VkFormatProperties3>(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3,
                                 about.with_tiling(VK_IMAGE_TILING_LINEAR), about.of_images, about.of_buffers);
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat format, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                VkImageFormatProperties* properties) {
  constexpr VkImageCreateFlags kFlags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
                                        VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |
                                        VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
  *properties = {};
  const Features own = format_of(format).with_tiling(tiling);
  const Features usable = (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) != 0 ? features_of_views(format) : own;
  if (own == 0 || (usage & ~usages_with(usable)) != 0 || (flags & ~kFlags) != 0) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const bool is_volume = type == VK_IMAGE_TYPE_3D;
  const uint32_t extent = is_volume ? kMaxImageSlices : kMaxImageExtent;
  const bool has_samples = type == VK_IMAGE_TYPE_2D && tiling == VK_IMAGE_TILING_OPTIMAL &&
                           (flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) == 0 && (own & kAttachments) != 0;
  *properties = {.maxExtent = {extent, type == VK_IMAGE_TYPE_1D ? 1 : extent, is_volume ? extent : 1},
                 .maxMipLevels = static_cast<uint32_t>(std::bit_width(extent)),
                 .maxArrayLayers = is_volume ? 1 : kMaxImageSlices,
                 .sampleCounts = has_samples ? kSampleCounts : VkSampleCountFlags{VK_SAMPLE_COUNT_1_BIT},
                 .maxResourceSize = kMaxBufferBytes};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                                 const VkPhysicalDeviceImageFormatInfo2* info,
                                                 VkImageFormatProperties2* properties) {
  const auto* external = find_next<VkPhysicalDeviceExternalImageFormatInfo>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
  const bool is_external = external != nullptr && external->handleType != 0;
  return GetPhysicalDeviceImageFormatProperties(physical, is_external ? VK_FORMAT_UNDEFINED : info->format, info->type,
                                                info->tiling, info->usage, info->flags,
                                                &properties->imageFormatProperties);
}

}  // namespace lanewise::vulkan
