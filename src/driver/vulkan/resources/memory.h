#pragma once

#include <cstring>

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

struct Buffer {
  VkDeviceSize size = 0;
  std::byte* address = nullptr;

  std::span<std::byte> bytes(VkDeviceSize offset, VkDeviceSize length = VK_WHOLE_SIZE) const {
    return {address + offset, length == VK_WHOLE_SIZE ? size - offset : length};
  }

  template <class Value>
  Value read(VkDeviceSize offset) const {
    Value value;
    std::memcpy(&value, address + offset, sizeof(value));
    return value;
  }
};

}  // namespace lanewise::vulkan
