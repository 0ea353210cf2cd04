// Lets an image be bound to the memory of a swapchain's image.
#pragma once

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

std::byte* memory_of_image(VkSwapchainKHR swapchain, uint32_t index);

}  // namespace lanewise::vulkan
