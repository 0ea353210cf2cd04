// Defines device memory and the buffers that are bound to it.
#pragma once

#include "driver/vulkan/common.h"
#include "runtime/allocations.h"
#include "support/cleared_block.h"

namespace lanewise::vulkan {

struct DeviceMemory {
  // This throws a Failure if there is not enough memory.
  explicit DeviceMemory(VkDeviceSize size);

  ClearedBlock block;
  Allocation allocation{this};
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

}  // namespace lanewise::vulkan
