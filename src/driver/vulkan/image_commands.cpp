// Copies, clears and blits of images.

#include <bit>
#include <cstring>

#include "driver/vulkan/command_buffer.h"
#include "driver/vulkan/images.h"
#include "driver/vulkan/memory.h"
#include "format/image.h"
#include "support/fill.h"

namespace lanewise::vulkan {
namespace {

// The corner of a box of texels, and how its rows lie.
struct Box {
  std::byte* start;
  size_t row_pitch;
  size_t slice_pitch;
};

// The regions, with one that names both depth and stencil made into two.
template <class Region>
std::vector<Region> by_aspect(std::span<const Region> regions) {
  std::vector<Region> single;
  for (Region region : regions) {
    if (region.srcSubresource.aspectMask == (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)) {
      single.push_back(region);
      region.srcSubresource.aspectMask = region.dstSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
    }
    single.push_back(region);
  }
  return single;
}

size_t texel_size(const ImageState& image) { return size_t{image.format.bytes} * image.samples; }

Box box_in(const ImageState& image, const VkOffset3D& at) {
  const ImageState::Level& level = image.levels[0];
  const auto along = [](int32_t position, size_t pitch) { return static_cast<size_t>(position) * pitch; };
  return {image.memory + level.offset + along(at.x, texel_size(image)) + along(at.y, level.row_pitch) +
              along(at.z, level.slice_pitch),
          level.row_pitch, level.slice_pitch};
}

void copy_box(VkCommandBuffer buffer, const Box& from, const Box& to, size_t row_size, size_t rows, size_t slices) {
  record(buffer, [=](ExecutionState&) {
    for (size_t z = 0; z < slices; ++z) {
      for (size_t y = 0; y < rows; ++y) {
        std::memcpy(to.start + (z * to.slice_pitch) + (y * to.row_pitch),
                    from.start + (z * from.slice_pitch) + (y * from.row_pitch), row_size);
      }
    }
  });
}

void copy_images(VkCommandBuffer buffer, VkImage source, VkImage destination, const auto& regions) {
  for (const auto& region : by_aspect(regions)) {
    const ImageState from = unwrap(source)->view(region.srcSubresource);
    const ImageState to = unwrap(destination)->view(region.dstSubresource);
    copy_box(buffer, box_in(from, region.srcOffset), box_in(to, region.dstOffset),
             region.extent.width * texel_size(from), region.extent.height,
             unwrap(source)->is_volume ? region.extent.depth : from.levels[0].slices);
  }
}

enum class Direction : uint8_t { to_image, to_buffer };

void copy_with_buffer(VkCommandBuffer commands, VkBuffer buffer, VkImage image, Direction direction,
                      const auto& regions) {
  for (const auto& region : regions) {
    const ImageState view = unwrap(image)->view(region.imageSubresource);
    const VkExtent3D extent = region.imageExtent;
    const size_t row_pitch = std::max(region.bufferRowLength, extent.width) * texel_size(view);
    Box from{unwrap(buffer)->address + region.bufferOffset, row_pitch,
             row_pitch * std::max(region.bufferImageHeight, extent.height)};
    Box to = box_in(view, region.imageOffset);
    if (direction == Direction::to_buffer) std::swap(from, to);
    copy_box(commands, from, to, extent.width * texel_size(view), extent.height,
             unwrap(image)->is_volume ? extent.depth : view.levels[0].slices);
  }
}

void blit(VkCommandBuffer buffer, VkImage source, VkImage destination, VkFilter filter, const auto& regions) {
  const auto corners = [](const Image& image, const ImageState& view, const VkOffset3D* offsets) {
    const auto end = image.is_volume ? offsets[1].z : static_cast<int32_t>(view.levels[0].slices);
    return Blitter::Corners{{{offsets[0].x, offsets[0].y, offsets[0].z}, {offsets[1].x, offsets[1].y, end}}};
  };
  for (const auto& region : by_aspect(regions)) {
    Blitter::Request request{unwrap(source)->view(region.srcSubresource),
                             unwrap(destination)->view(region.dstSubresource)};
    request.from = corners(*unwrap(source), request.source, region.srcOffsets);
    request.to = corners(*unwrap(destination), request.destination, region.dstOffsets);
    request.is_linear = filter == VK_FILTER_LINEAR;
    record(buffer, [request](ExecutionState& state) { state.device.blitter.blit(request); });
  }
}

void clear(VkCommandBuffer buffer, const ImageState& view, const std::array<uint32_t, 4>& colour) {
  record(buffer, [view, texel = format::encode_texel(view.format, colour)](ExecutionState&) {
    for (const ImageState::Level& level : std::span(view.levels).first(view.level_count)) {
      fill_with_pattern({view.memory + level.offset, size_t{level.slice_pitch} * level.slices},
                        std::as_bytes(std::span(texel)).first(view.format.bytes));
    }
  });
}

}  // namespace

void CmdCopyImage(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage destination, VkImageLayout,
                  uint32_t count, const VkImageCopy* regions) {
  copy_images(buffer, source, destination, std::span(regions, count));
}

void CmdCopyImage2(VkCommandBuffer buffer, const VkCopyImageInfo2* info) {
  copy_images(buffer, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount));
}

void CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout, uint32_t count,
                          const VkBufferImageCopy* regions) {
  copy_with_buffer(commands, buffer, image, Direction::to_image, std::span(regions, count));
}

void CmdCopyBufferToImage2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2* info) {
  copy_with_buffer(commands, info->srcBuffer, info->dstImage, Direction::to_image,
                   std::span(info->pRegions, info->regionCount));
}

void CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout, VkBuffer buffer, uint32_t count,
                          const VkBufferImageCopy* regions) {
  copy_with_buffer(commands, buffer, image, Direction::to_buffer, std::span(regions, count));
}

void CmdCopyImageToBuffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2* info) {
  copy_with_buffer(commands, info->dstBuffer, info->srcImage, Direction::to_buffer,
                   std::span(info->pRegions, info->regionCount));
}

void CmdBlitImage(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage destination, VkImageLayout,
                  uint32_t count, const VkImageBlit* regions, VkFilter filter) {
  blit(buffer, source, destination, filter, std::span(regions, count));
}

void CmdBlitImage2(VkCommandBuffer buffer, const VkBlitImageInfo2* info) {
  blit(buffer, info->srcImage, info->dstImage, info->filter, std::span(info->pRegions, info->regionCount));
}

void CmdClearColorImage(VkCommandBuffer buffer, VkImage image, VkImageLayout, const VkClearColorValue* colour,
                        uint32_t count, const VkImageSubresourceRange* ranges) {
  for (const VkImageSubresourceRange& range : std::span(ranges, count)) {
    clear(buffer, unwrap(image)->view(range), std::to_array(colour->uint32));
  }
}

void CmdClearDepthStencilImage(VkCommandBuffer buffer, VkImage image, VkImageLayout,
                               const VkClearDepthStencilValue* value, uint32_t count,
                               const VkImageSubresourceRange* ranges) {
  const auto values = std::to_array<std::pair<VkImageAspectFlags, uint32_t>>({
      {VK_IMAGE_ASPECT_DEPTH_BIT, std::bit_cast<uint32_t>(value->depth)},
      {VK_IMAGE_ASPECT_STENCIL_BIT, value->stencil & UINT8_MAX},
  });
  for (const auto& [aspect, bits] : values) {
    for (VkImageSubresourceRange range : std::span(ranges, count)) {
      range.aspectMask &= aspect;
      if (range.aspectMask != 0) clear(buffer, unwrap(image)->view(range), {bits});
    }
  }
}

}  // namespace lanewise::vulkan
