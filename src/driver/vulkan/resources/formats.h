#pragma once

#include "driver/vulkan/common.h"
#include "image/blocks.h"

namespace lanewise::vulkan {

// One, or depth and then stencil, which are stored apart. Of a compressed format, what it decodes to. It fails if the
// format is not supported.
std::span<const TexelFormat> planes_of(VkFormat format);
VkImageAspectFlags aspects_of(VkFormat format);
// Null if it is not compressed.
const image::BlockFormat* blocks_of(VkFormat format);

// For a single aspect.
std::array<uint32_t, 4> clear_texel(const TexelFormat& format, VkImageAspectFlags aspect, const VkClearValue& value);

}  // namespace lanewise::vulkan
