// Defines images and the objects through which shaders read them.
#pragma once

#include <vector>

#include "driver/vulkan/resources/formats.h"

namespace lanewise::vulkan {

inline VkImageSubresourceRange range_of(const VkImageSubresourceLayers& layers) {
  return {layers.aspectMask, layers.mipLevel, 1, layers.baseArrayLayer, layers.layerCount};
}

// Whatever its tiling, an image's memory holds its levels one after another, and each level consists of tightly packed
// slices. The stencil plane follows the depth plane, and decoded texels follow compressed blocks.
struct Image {
  // Shaders read this decoded copy of a compressed image.
  struct Decoded {
    const image::BlockFormat* blocks;
    ImageState texels;
  };

  explicit Image(const VkImageCreateInfo& info);

  // Returns some of the levels and layers of a plane. A 3D image keeps all its slices.
  ImageState part_of(const ImageState& whole, const VkImageSubresourceRange& range) const;
  // Returns one aspect as copy commands see it, in which a compressed block counts as one texel.
  ImageState view(const VkImageSubresourceRange& range) const;
  ImageState view(const VkImageSubresourceLayers& layers) const { return view(range_of(layers)); }
  // Returns one aspect as shaders see it through a view of this format.
  ImageState view_as(VkFormat view_format, const VkImageSubresourceRange& range) const;
  // Returns the memory of each level of each plane in the range, including that of decoded texels.
  std::vector<std::span<std::byte>> bytes_of(const VkImageSubresourceRange& range) const;
  uint32_t block_side() const { return decoded.empty() ? 1 : image::kBlockSide; }

  VkFormat format;
  std::vector<ImageState> planes;
  std::vector<Decoded> decoded;  // There is one copy for each format in which a view may decode the blocks.
  std::byte* memory = nullptr;
  bool is_volume;
  VkDeviceSize size = 0;
};

// Descriptors share ownership of the `state` of a view or a sampler. To choose a kernel, a dispatch reads that state
// even for descriptors that its shader never uses, whose views and samplers the program may have destroyed.
struct ImageView {
  // Returns null if the format lacks the aspect. An attachment has all aspects of its format, whichever the view names.
  const ImageState* attachment(VkImageAspectFlags aspect) const;

  std::shared_ptr<ImageState> state;
  std::vector<std::pair<VkImageAspectFlags, ImageState>> aspects;
};

struct BufferView {
  std::shared_ptr<ImageState> state;
};

struct Sampler {
  std::shared_ptr<SamplerState> state;
};

}  // namespace lanewise::vulkan
