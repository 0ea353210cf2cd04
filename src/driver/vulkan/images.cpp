// Images, their views, buffer views and samplers.

#include "driver/vulkan/images.h"

#include <bit>

#include "driver/vulkan/memory.h"
#include "ir/limits.h"

namespace lanewise::vulkan {
namespace {

TexelFormat swizzled(const TexelFormat& format, const VkComponentMapping& mapping) {
  TexelFormat result = format;
  const std::array sources = {mapping.r, mapping.g, mapping.b, mapping.a};
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i] == VK_COMPONENT_SWIZZLE_ZERO) result.channels[i] = {Encoding::zero};
    if (sources[i] == VK_COMPONENT_SWIZZLE_ONE) result.channels[i] = {Encoding::one};
    if (sources[i] >= VK_COMPONENT_SWIZZLE_R)
      result.channels[i] = format.channels.at(sources[i] - VK_COMPONENT_SWIZZLE_R);
  }
  return result;
}

std::array<uint32_t, 4> border_of(VkBorderColor colour) {
  // They come in pairs, float then integer: transparent black, opaque black, opaque white.
  const uint32_t one = colour % 2 == 0 ? std::bit_cast<uint32_t>(1.0F) : 1;
  const uint32_t shade = colour >= VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE ? one : 0;
  return {shade, shade, shade, colour >= VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK ? one : 0};
}

}  // namespace

Image::Image(const VkImageCreateInfo& info) : is_volume(info.imageType == VK_IMAGE_TYPE_3D) {
  for (const TexelFormat& format : planes_of(info.format)) {
    ImageState& plane = planes.emplace_back(format, info.samples, info.mipLevels);
    for (uint32_t i = 0; i < info.mipLevels; ++i) {
      const auto shrunk = [i](uint32_t extent) { return std::max(extent >> i, 1U); };
      ImageState::Level& level = plane.levels.at(i);
      level = {shrunk(info.extent.width), shrunk(info.extent.height), shrunk(info.extent.depth) * info.arrayLayers,
               static_cast<uint32_t>(size)};
      level.row_pitch = level.width * plane.samples * format.bytes;
      level.slice_pitch = level.row_pitch * level.height;
      size += VkDeviceSize{level.row_pitch} * level.height * level.slices;
      if (size > kMaxBufferBytes) throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
    }
  }
}

ImageState Image::view(const VkImageSubresourceRange& range) const {
  const ImageState& whole = range.aspectMask == VK_IMAGE_ASPECT_STENCIL_BIT ? planes.back() : planes.front();
  ImageState state{whole.format, whole.samples, std::min(range.levelCount, whole.level_count - range.baseMipLevel),
                   memory};
  for (uint32_t i = 0; i < state.level_count; ++i) {
    ImageState::Level& level = state.levels[i] = whole.levels.at(range.baseMipLevel + i);
    if (is_volume) continue;
    level.offset += range.baseArrayLayer * level.slice_pitch;
    level.slices = std::min(range.layerCount, level.slices - range.baseArrayLayer);
  }
  return state;
}

VkResult CreateImage(VkDevice, const VkImageCreateInfo* info, const VkAllocationCallbacks*, VkImage* out) {
  return publish(std::make_unique<Image>(*info), out);
}

void DestroyImage(VkDevice, VkImage image, const VkAllocationCallbacks*) { destroy(image); }

void GetImageSubresourceLayout(VkDevice, VkImage image, const VkImageSubresource* part, VkSubresourceLayout* out) {
  const ImageState::Level level =
      unwrap(image)->view({part->aspectMask, part->mipLevel, 1, part->arrayLayer, 1}).levels[0];
  *out = {level.offset, VkDeviceSize{level.slice_pitch} * level.slices, level.row_pitch, level.slice_pitch,
          level.slice_pitch};
}

VkResult CreateImageView(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*, VkImageView* out) {
  Image image = *unwrap(info->image);
  image.is_volume = info->viewType == VK_IMAGE_VIEW_TYPE_3D;
  const std::span<const TexelFormat> formats = planes_of(info->format);
  for (size_t i = 0; i < formats.size(); ++i) image.planes.at(i).format = swizzled(formats[i], info->components);
  return publish(std::make_unique<ImageView>(std::make_shared<ImageState>(image.view(info->subresourceRange))), out);
}

void DestroyImageView(VkDevice, VkImageView view, const VkAllocationCallbacks*) { destroy(view); }

VkResult CreateBufferView(VkDevice, const VkBufferViewCreateInfo* info, const VkAllocationCallbacks*,
                          VkBufferView* out) {
  const std::span<std::byte> bytes = unwrap(info->buffer)->bytes(info->offset, info->range);
  auto state = std::make_shared<ImageState>(planes_of(info->format)[0], 1, 1, bytes.data());
  state->levels[0] = {static_cast<uint32_t>(std::min<size_t>(bytes.size(), kMaxBufferBytes) / state->format.bytes), 1,
                      1};
  return publish(std::make_unique<BufferView>(state), out);
}

void DestroyBufferView(VkDevice, VkBufferView view, const VkAllocationCallbacks*) { destroy(view); }

VkResult CreateSampler(VkDevice, const VkSamplerCreateInfo* info, const VkAllocationCallbacks*, VkSampler* out) {
  const SamplerState state{.magnifies_linearly = info->magFilter,
                           .minifies_linearly = info->minFilter,
                           .blends_levels = info->mipmapMode,
                           .is_unnormalized = info->unnormalizedCoordinates,
                           .wraps = {info->addressModeU, info->addressModeV, info->addressModeW},
                           .comparison = info->compareEnable != VK_FALSE ? info->compareOp : VK_COMPARE_OP_NEVER,
                           .lod_bias = info->mipLodBias,
                           .min_lod = info->minLod,
                           .max_lod = info->maxLod,
                           .border = border_of(info->borderColor)};
  return publish(std::make_unique<Sampler>(std::make_shared<SamplerState>(state)), out);
}

void DestroySampler(VkDevice, VkSampler sampler, const VkAllocationCallbacks*) { destroy(sampler); }

}  // namespace lanewise::vulkan
