// Defines device memory and the buffers that are bound to it.
#pragma once

#include "driver/vulkan/common.h"
#include "runtime/allocations.h"
#include "support/cleared_block.h"

namespace lanewise::hazards {
class VulkanChecker;
}

namespace lanewise::vulkan {

struct DeviceMemory {
  // This throws a Failure if there is not enough memory.
  DeviceMemory(const Device& device, VkDeviceSize size);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  ClearedBlock block;
  Allocation allocation{this};
  std::shared_ptr<hazards::VulkanChecker> hazards;  // This is null without the sanitizer.
};

struct Buffer {
  explicit Buffer(VkDeviceSize buffer_size) : size(buffer_size) {}

  std::span<std::byte> bytes(VkDeviceSize offset, VkDeviceSize length = VK_WHOLE_SIZE) const {
    return {address + offset, length == VK_WHOLE_SIZE ? size - offset : length};
  }

  VkDeviceSize size;
  std::byte* address = nullptr;
  Allocation allocation{this};  // A buffer enters the table of allocations once the program asks for its address.
};

// Gives the image its memory.
void bind_memory(const Device& device, Image& image, std::byte* memory);
// Must be called when a buffer or an image is destroyed.
void forget_name(const Device& device, const void* object);

}  // namespace lanewise::vulkan
