// Creates images, image views, buffer views and samplers.

#include "driver/vulkan/resources/images.h"

#include <bit>

#include "driver/vulkan/resources/memory.h"
#include "ir/limits.h"
#include "support/bits.h"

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
  // The colours are transparent black, opaque black and opaque white, in that order. Each has a float form followed by
  // an integer one.
  const uint32_t one = colour % 2 == 0 ? std::bit_cast<uint32_t>(1.0F) : 1;
  const uint32_t shade = colour >= VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE ? one : 0;
  return {shade, shade, shade, colour >= VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK ? one : 0};
}

// Lays out the levels of one plane, starting at the offset `size`, and adds their bytes to `size`.
ImageState lay_out(const VkImageCreateInfo& info, const TexelFormat& format, uint32_t block_side, VkDeviceSize& size) {
  ImageState plane{format, info.samples, info.mipLevels};
  for (uint32_t i = 0; i < info.mipLevels; ++i) {
    const auto shrunk = [i](uint32_t extent) { return std::max(extent >> i, 1U); };
    ImageState::Level& level = plane.levels.at(i);
    level = {divide_up(shrunk(info.extent.width), block_side), divide_up(shrunk(info.extent.height), block_side),
             shrunk(info.extent.depth) * info.arrayLayers, static_cast<uint32_t>(size)};
    level.row_pitch = level.width * plane.samples * format.bytes;
    level.slice_pitch = level.row_pitch * level.height;
    size += VkDeviceSize{level.row_pitch} * level.height * level.slices;
    if (size > kMaxBufferBytes) throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
  }
  return plane;
}

// Returns the other BC format that may view the same blocks. In VkFormat the two are neighbours, such as UNORM and
// SRGB, and the first of them has an odd value.
VkFormat paired_format(VkFormat compressed) {
  return static_cast<VkFormat>(compressed % 2 != 0 ? compressed + 1 : compressed - 1);
}

}  // namespace

Image::Image(const VkImageCreateInfo& info) : format(info.format), is_volume(info.imageType == VK_IMAGE_TYPE_3D) {
  const image::BlockFormat* blocks = blocks_of(format);
  if (blocks == nullptr) {
    for (const TexelFormat& texel : planes_of(format)) planes.push_back(lay_out(info, texel, 1, size));
    return;
  }
  planes = {lay_out(info, {.bytes = blocks->bytes}, image::kBlockSide, size)};
  decoded = {{blocks, lay_out(info, planes_of(format)[0], 1, size)}};
  const image::BlockFormat* paired = blocks_of(paired_format(format));
  if ((info.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) != 0 && paired->decode != blocks->decode)
    decoded.push_back({paired, lay_out(info, planes_of(paired_format(format))[0], 1, size)});
}

ImageState Image::view(const VkImageSubresourceRange& range) const {
  return part_of(range.aspectMask == VK_IMAGE_ASPECT_STENCIL_BIT ? planes.back() : planes.front(), range);
}

ImageState Image::view_as(VkFormat view_format, const VkImageSubresourceRange& range) const {
  ImageState state = view(range);
  if (!decoded.empty()) state = part_of((view_format == format ? decoded.front() : decoded.back()).texels, range);
  const std::span<const TexelFormat> formats = planes_of(view_format);
  state.format = range.aspectMask == VK_IMAGE_ASPECT_STENCIL_BIT ? formats.back() : formats.front();
  return state;
}

std::vector<std::span<std::byte>> Image::bytes_of(const VkImageSubresourceRange& range) const {
  std::vector<std::span<std::byte>> all;
  const auto add_levels = [&](const ImageState& plane) {
    const ImageState part = part_of(plane, range);
    for (const ImageState::Level& level : std::span(part.levels).first(part.level_count))
      all.emplace_back(memory + level.offset, size_t{level.slice_pitch} * level.slices);
  };
  if (range.aspectMask != VK_IMAGE_ASPECT_STENCIL_BIT) add_levels(planes.front());
  if ((range.aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT) != 0) add_levels(planes.back());
  for (const Decoded& copy : decoded) add_levels(copy.texels);
  return all;
}

const ImageState* ImageView::attachment(VkImageAspectFlags aspect) const {
  const auto found = std::ranges::find(aspects, aspect, &decltype(aspects)::value_type::first);
  return found != aspects.end() ? &found->second : nullptr;
}

ImageState Image::part_of(const ImageState& whole, const VkImageSubresourceRange& range) const {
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

void DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks*) {
  forget_name(*unwrap(device), image);
  destroy(image);
}

void GetImageSubresourceLayout(VkDevice, VkImage image, const VkImageSubresource* part, VkSubresourceLayout* out) {
  const ImageState::Level level =
      unwrap(image)->view({part->aspectMask, part->mipLevel, 1, part->arrayLayer, 1}).levels[0];
  *out = {level.offset, VkDeviceSize{level.slice_pitch} * level.slices, level.row_pitch, level.slice_pitch,
          level.slice_pitch};
}

VkResult CreateImageView(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*, VkImageView* out) {
  Image image = *unwrap(info->image);
  image.is_volume = info->viewType == VK_IMAGE_VIEW_TYPE_3D;
  VkImageSubresourceRange range = info->subresourceRange;
  auto view = std::make_unique<ImageView>(std::make_shared<ImageState>(image.view_as(info->format, range)));
  view->state->format = swizzled(view->state->format, info->components);
  for (const auto aspect : {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
    range.aspectMask = aspects_of(info->format) & aspect;
    if (range.aspectMask != 0) view->aspects.emplace_back(aspect, image.view_as(info->format, range));
  }
  return publish(std::move(view), out);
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
  const bool is_anisotropic = info->anisotropyEnable != VK_FALSE && info->maxAnisotropy >= 2 &&
                              (info->minFilter == VK_FILTER_LINEAR || info->magFilter == VK_FILTER_LINEAR);
  const uint32_t minifying = is_anisotropic ? std::min(static_cast<uint32_t>(info->maxAnisotropy), kMaxAnisotropy)
                                            : static_cast<uint32_t>(info->minFilter);
  const SamplerState state{.magnifies_linearly = info->magFilter,
                           .minifies_linearly = minifying,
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
