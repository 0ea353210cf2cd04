#pragma once

#include "driver/vulkan/common.h"
#include "format/state.h"

namespace lanewise::vulkan {

// One, or depth and then stencil, which are stored apart. It fails if the format is not supported.
std::span<const TexelFormat> planes_of(VkFormat format);

}  // namespace lanewise::vulkan
