#include <cstring>

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/resources/memory.h"

namespace lanewise::vulkan {
namespace {

template <class Region>
void copy_regions(VkCommandBuffer buffer, VkBuffer source, VkBuffer destination, std::span<const Region> regions) {
  for (const Region& region : regions) {
    record(buffer, [from = unwrap(source)->bytes(region.srcOffset, region.size),
                    to = unwrap(destination)->bytes(region.dstOffset)](ExecutionState&) {
      std::memcpy(to.data(), from.data(), from.size());
    });
  }
}

}  // namespace

void CmdCopyBuffer(VkCommandBuffer buffer, VkBuffer source, VkBuffer destination, uint32_t count,
                   const VkBufferCopy* regions) {
  copy_regions(buffer, source, destination, std::span(regions, count));
}

void CmdCopyBuffer2(VkCommandBuffer buffer, const VkCopyBufferInfo2* info) {
  copy_regions(buffer, info->srcBuffer, info->dstBuffer, std::span(info->pRegions, info->regionCount));
}

void CmdFillBuffer(VkCommandBuffer buffer, VkBuffer destination, VkDeviceSize offset, VkDeviceSize size,
                   uint32_t word) {
  record(buffer, [word, to = unwrap(destination)->bytes(offset, size)](ExecutionState&) {
    std::fill_n(reinterpret_cast<uint32_t*>(to.data()), to.size() / sizeof(word), word);
  });
}

void CmdUpdateBuffer(VkCommandBuffer buffer, VkBuffer destination, VkDeviceSize offset, VkDeviceSize size,
                     const void* data) {
  const auto* bytes = static_cast<const std::byte*>(data);
  record(buffer, [copy = std::vector(bytes, bytes + size), to = unwrap(destination)->bytes(offset)](ExecutionState&) {
    std::ranges::copy(copy, to.begin());
  });
}

}  // namespace lanewise::vulkan
