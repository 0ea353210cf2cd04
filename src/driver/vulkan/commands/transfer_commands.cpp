// Records copies, fills and updates of buffers.

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/resources/memory.h"

namespace lanewise::vulkan {
namespace {

template <class Region>
void copy_regions(VkCommandBuffer buffer, VkBuffer source, VkBuffer destination, std::span<const Region> regions) {
  begin_transfer(buffer, "vkCmdCopyBuffer");
  for (const Region& region : regions) {
    record(buffer, CopyCommand{ByteBox::of(unwrap(source)->bytes(region.srcOffset, region.size)),
                               ByteBox::of(unwrap(destination)->bytes(region.dstOffset, region.size))});
  }
}

void fill(VkCommandBuffer buffer, std::span<std::byte> bytes, const void* pattern, size_t pattern_size) {
  const auto* first = static_cast<const std::byte*>(pattern);
  record(buffer, FillCommand{ByteBox::of(bytes), {first, first + pattern_size}});
}

}  // namespace

void CmdCopyBuffer(VkCommandBuffer buffer, VkBuffer source, VkBuffer destination, uint32_t count,
                   const VkBufferCopy* regions) {
  copy_regions(buffer, source, destination, std::span(regions, count));
}

void CmdCopyBuffer2(VkCommandBuffer buffer, const VkCopyBufferInfo2* info) {
  copy_regions(buffer, info->srcBuffer, info->dstBuffer, std::span(info->pRegions, info->regionCount));
}

// With VK_WHOLE_SIZE, the fill stops at the last whole word of the buffer.
void CmdFillBuffer(VkCommandBuffer buffer, VkBuffer destination, VkDeviceSize offset, VkDeviceSize size,
                   uint32_t word) {
  begin_transfer(buffer, "vkCmdFillBuffer");
  const std::span<std::byte> bytes = unwrap(destination)->bytes(offset, size);
  fill(buffer, bytes.first(bytes.size() - (bytes.size() % sizeof(word))), &word, sizeof(word));
}

void CmdUpdateBuffer(VkCommandBuffer buffer, VkBuffer destination, VkDeviceSize offset, VkDeviceSize size,
                     const void* data) {
  begin_transfer(buffer, "vkCmdUpdateBuffer");
  fill(buffer, unwrap(destination)->bytes(offset, size), data, size);
}

}  // namespace lanewise::vulkan
