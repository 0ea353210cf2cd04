#pragma once

#include "driver/vulkan/common.h"
#include "format/state.h"

namespace lanewise::vulkan {

// Fails with VK_ERROR_FORMAT_NOT_SUPPORTED.
const TexelFormat& texel_format(VkFormat format);

}  // namespace lanewise::vulkan
