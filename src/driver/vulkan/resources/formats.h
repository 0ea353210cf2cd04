// Translates Vulkan's formats into the layouts of their texels.
#pragma once

#include "driver/vulkan/common.h"
#include "image/blocks.h"

namespace lanewise::vulkan {

// Returns one plane, or a depth and a stencil plane, which are stored apart. For a compressed format, it returns the
// format that the blocks decode to. It fails if the format is not supported.
std::span<const TexelFormat> planes_of(VkFormat format);
VkImageAspectFlags aspects_of(VkFormat format);
// Returns null if the format is not compressed.
const image::BlockFormat* blocks_of(VkFormat format);

// Returns the bits of the components to which a single aspect is cleared.
std::array<uint32_t, 4> clear_colour(VkImageAspectFlags aspect, const VkClearValue& value);

}  // namespace lanewise::vulkan
