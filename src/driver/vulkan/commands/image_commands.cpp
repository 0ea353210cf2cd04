// Records copies, clears, blits and resolves of images.

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/resources/images.h"
#include "driver/vulkan/resources/memory.h"
#include "image/texels.h"
#include "support/bits.h"

namespace lanewise::vulkan {
namespace {

// Returns the regions, after splitting in two any that names both depth and stencil.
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

// A position or an extent is counted in texels, or in blocks if the image is compressed.
using Triple = std::array<uint32_t, 3>;

Triple first_in(const Image& image, const VkOffset3D& at) {
  return {at.x / image.block_side(), at.y / image.block_side(), static_cast<uint32_t>(at.z)};
}

Triple count_in(const Image& image, const ImageState& view, const VkExtent3D& extent) {
  return {divide_up(extent.width, image.block_side()), divide_up(extent.height, image.block_side()),
          image.is_volume ? extent.depth : view.levels[0].slices};
}

ByteBox box_in(const ImageState& image, const Triple& first, const Triple& count) {
  const ImageState::Level& level = image.levels[0];
  return {image.memory + level.offset + (first[0] * texel_size(image)) + (size_t{first[1]} * level.row_pitch) +
              (size_t{first[2]} * level.slice_pitch),
          {count[0] * texel_size(image), count[1], count[2]},
          level.row_pitch,
          level.slice_pitch};
}

void decode_written(VkCommandBuffer buffer, const Image& image, const VkImageSubresourceLayers& layers,
                    const image::BlockBox& box) {
  DecodeCommand decode{.box = box};
  for (const Image::Decoded& decoded : image.decoded)
    decode.copies.push_back({decoded.blocks, image.view(layers), image.part_of(decoded.texels, range_of(layers))});
  if (!decode.copies.empty()) record(buffer, std::move(decode));
}

void copy_images(VkCommandBuffer buffer, VkImage source, VkImage destination, const auto& regions) {
  begin_transfer(buffer, "vkCmdCopyImage");
  for (const auto& region : by_aspect(regions)) {
    const ImageState from = unwrap(source)->view(region.srcSubresource);
    const ImageState to = unwrap(destination)->view(region.dstSubresource);
    const Triple first = first_in(*unwrap(destination), region.dstOffset);
    const Triple count = count_in(*unwrap(source), from, region.extent);
    record(buffer,
           CopyCommand{box_in(from, first_in(*unwrap(source), region.srcOffset), count), box_in(to, first, count)});
    decode_written(buffer, *unwrap(destination), region.dstSubresource, {first, count});
  }
}

enum class Direction : uint8_t { to_image, to_buffer };

void copy_with_buffer(VkCommandBuffer commands, VkBuffer buffer, VkImage image, Direction direction,
                      const auto& regions) {
  begin_transfer(commands, direction == Direction::to_image ? "vkCmdCopyBufferToImage" : "vkCmdCopyImageToBuffer");
  for (const auto& region : regions) {
    const ImageState view = unwrap(image)->view(region.imageSubresource);
    const VkExtent3D extent = region.imageExtent;
    const Triple in_buffer =
        count_in(*unwrap(image), view,
                 {std::max(region.bufferRowLength, extent.width), std::max(region.bufferImageHeight, extent.height)});
    const size_t row_pitch = in_buffer[0] * texel_size(view);
    const image::BlockBox box{first_in(*unwrap(image), region.imageOffset), count_in(*unwrap(image), view, extent)};
    const ByteBox texels = box_in(view, box.first, box.count);
    const ByteBox bytes{unwrap(buffer)->address + region.bufferOffset, texels.extent, row_pitch,
                        row_pitch * in_buffer[1]};
    record(commands, direction == Direction::to_image ? CopyCommand{bytes, texels} : CopyCommand{texels, bytes});
    if (direction == Direction::to_image) decode_written(commands, *unwrap(image), region.imageSubresource, box);
  }
}

void blit(VkCommandBuffer buffer, VkImage source, VkImage destination, VkFilter filter, const auto& regions) {
  const auto corners = [](const Image& image, const ImageState& view, const VkOffset3D* offsets) {
    const auto end = image.is_volume ? offsets[1].z : static_cast<int32_t>(view.levels[0].slices);
    return Blitter::Corners{{{offsets[0].x, offsets[0].y, offsets[0].z}, {offsets[1].x, offsets[1].y, end}}};
  };
  BlitCommand command;
  for (const auto& region : by_aspect(regions)) {
    Blitter::Request request{unwrap(source)->view_as(unwrap(source)->format, range_of(region.srcSubresource)),
                             unwrap(destination)->view(region.dstSubresource)};
    request.from = corners(*unwrap(source), request.source, region.srcOffsets);
    request.to = corners(*unwrap(destination), request.destination, region.dstOffsets);
    request.is_linear = filter == VK_FILTER_LINEAR;
    command.regions.push_back(request);
  }
  record(buffer, std::move(command));
}

void resolve(VkCommandBuffer buffer, VkImage source, VkImage destination, const auto& regions) {
  BlitCommand command{.resolves = true};
  for (const auto& region : regions) {
    Blitter::Request request{.source = unwrap(source)->view(region.srcSubresource),
                             .destination = unwrap(destination)->view(region.dstSubresource),
                             .is_linear = true};
    const Triple count = count_in(*unwrap(source), request.source, region.extent);
    const auto corners = [&](const VkOffset3D& at) {
      Blitter::Corners box{{{at.x, at.y, at.z}}};
      for (size_t i = 0; i < count.size(); ++i) box[1][i] = box[0][i] + static_cast<int32_t>(count[i]);
      return box;
    };
    request.from = corners(region.srcOffset);
    request.to = corners(region.dstOffset);
    command.regions.push_back(request);
  }
  record(buffer, std::move(command));
}

void clear(VkCommandBuffer buffer, const Image& image, const VkImageSubresourceRange& range,
           const VkClearValue& value) {
  const TexelFormat format = image.view(range).format;
  const std::array<uint32_t, 4> texel = image::encode_texel(format, clear_colour(range.aspectMask, value));
  const std::span<const std::byte> pattern = std::as_bytes(std::span(texel)).first(format.bytes);
  for (const std::span<std::byte> level : image.bytes_of(range))
    record(buffer, FillCommand{ByteBox::of(level), {pattern.begin(), pattern.end()}});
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

void CmdResolveImage(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage destination, VkImageLayout,
                     uint32_t count, const VkImageResolve* regions) {
  resolve(buffer, source, destination, std::span(regions, count));
}

void CmdResolveImage2(VkCommandBuffer buffer, const VkResolveImageInfo2* info) {
  resolve(buffer, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount));
}

void CmdClearColorImage(VkCommandBuffer buffer, VkImage image, VkImageLayout, const VkClearColorValue* colour,
                        uint32_t count, const VkImageSubresourceRange* ranges) {
  begin_transfer(buffer, "vkCmdClearColorImage");
  for (const VkImageSubresourceRange& range : std::span(ranges, count)) {
    clear(buffer, *unwrap(image), range, {.color = *colour});
  }
}

void CmdClearDepthStencilImage(VkCommandBuffer buffer, VkImage image, VkImageLayout,
                               const VkClearDepthStencilValue* value, uint32_t count,
                               const VkImageSubresourceRange* ranges) {
  begin_transfer(buffer, "vkCmdClearDepthStencilImage");
  for (const auto aspect : {VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
    for (VkImageSubresourceRange range : std::span(ranges, count)) {
      range.aspectMask &= aspect;
      if (range.aspectMask != 0) clear(buffer, *unwrap(image), range, {.depthStencil = *value});
    }
  }
}

}  // namespace lanewise::vulkan
