// The device has every uncompressed format with one plane and one aspect, whose texel is 1, 2, 4, 8 or 16 bytes and
// whose channels have at most 32 bits.

#include "driver/vulkan/formats.h"

#include <bit>
#include <map>

#include "driver/vulkan/device.h"

namespace lanewise::vulkan {
namespace {

struct Format {
  TexelFormat texel;
  VkFormatFeatureFlags2 of_images = 0;
  VkFormatFeatureFlags2 of_buffers = 0;
};

Format describe(std::string_view name, const TexelFormat& texel) {
  constexpr VkFormatFeatureFlags2 kWithoutFormat =
      VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
  const Encoding encoding = texel.channels[0].encoding;
  Format format{texel, VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT |
                           VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT};
  if (!texel.is_integer()) format.of_images |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  if (encoding == Encoding::shared_exponent) return format;
  format.of_images |= VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
  if (name.starts_with('D') || name.starts_with('X'))
    format.of_images |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
  if (name.find_first_of("RGBA") != 0 || encoding == Encoding::srgb) return format;
  format.of_images |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | kWithoutFormat;
  format.of_buffers =
      VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | kWithoutFormat;
  if (name.starts_with("R32_")) {
    format.of_images |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
    format.of_buffers |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
  }
  return format;
}

// With no features, if it is not supported.
const Format& format_of(VkFormat format) {
  static const std::map<VkFormat, Format> kFormats = [] {
    constexpr auto kNames = std::to_array<std::pair<VkFormat, std::string_view>>({
#define FORMAT(name) {VK_FORMAT_##name, #name},
#include "vulkan_tables/formats.inc"
#undef FORMAT
    });
    std::map<VkFormat, Format> formats = {{VK_FORMAT_UNDEFINED, {}}};
    for (const auto& [number, name] : kNames) {
      if (const std::optional<TexelFormat> texel = TexelFormat::named(name)) formats[number] = describe(name, *texel);
    }
    return formats;
  }();
  return kFormats.at(kFormats.contains(format) ? format : VK_FORMAT_UNDEFINED);
}

bool allows(VkFormatFeatureFlags2 features, VkImageUsageFlags usage) {
  VkImageUsageFlags allowed =
      VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
  if ((features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) != 0) allowed |= VK_IMAGE_USAGE_STORAGE_BIT;
  return features != 0 && (usage & ~allowed) == 0;
}

}  // namespace

const TexelFormat& texel_format(VkFormat format) {
  if (format_of(format).of_images == 0) throw Failure{VK_ERROR_FORMAT_NOT_SUPPORTED};
  return format_of(format).texel;
}

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat format, VkFormatProperties* properties) {
  const auto older = [](VkFormatFeatureFlags2 features) {
    return static_cast<VkFormatFeatureFlags>(features & INT32_MAX);
  };
  const Format& about = format_of(format);
  *properties = {older(about.of_images), older(about.of_images), older(about.of_buffers)};
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format, VkFormatProperties2* properties) {
  GetPhysicalDeviceFormatProperties(physical, format, &properties->formatProperties);
  const Format& about = format_of(format);
  fill_next<VkFormatProperties3>(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3, about.of_images,
                                 about.of_images, about.of_buffers);
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat format, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                                                VkImageFormatProperties* properties) {
  constexpr VkImageCreateFlags kFlags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
                                        VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |
                                        VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
  *properties = {};
  VkFormatFeatureFlags2 features = format_of(format).of_images;
  // Some other format of its size can be stored to.
  if (features != 0 && (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) != 0)
    features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT;
  if (!allows(features, usage) || (flags & ~kFlags) != 0) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const bool is_volume = type == VK_IMAGE_TYPE_3D;
  const uint32_t extent = is_volume ? kMaxImageSlices : kMaxImageExtent;
  const bool has_samples = type == VK_IMAGE_TYPE_2D && tiling == VK_IMAGE_TILING_OPTIMAL &&
                           (flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) == 0;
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
