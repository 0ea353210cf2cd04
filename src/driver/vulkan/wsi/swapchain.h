#pragma once

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

std::byte* memory_of_image(VkSwapchainKHR swapchain, uint32_t index);

}  // namespace lanewise::vulkan
