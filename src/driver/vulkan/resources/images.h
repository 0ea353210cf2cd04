#pragma once

#include <vector>

#include "driver/vulkan/resources/formats.h"

namespace lanewise::vulkan {

inline VkImageSubresourceRange range_of(const VkImageSubresourceLayers& layers) {
  return {layers.aspectMask, layers.mipLevel, 1, layers.baseArrayLayer, layers.layerCount};
}

// Whatever its tiling, an image is its levels one after another, each of tightly packed slices. Stencil follows depth,
// and decoded texels follow compressed blocks.
struct Image {
  struct Decoded {
    const image::BlockFormat* blocks;
    ImageState texels;
  };

  explicit Image(const VkImageCreateInfo& info);

  // Some of the levels and layers of a plane. A volume keeps all its slices.
  ImageState part_of(const ImageState& whole, const VkImageSubresourceRange& range) const;
  // Of one aspect, as copies see it: a compressed block is one texel.
  ImageState view(const VkImageSubresourceRange& range) const;
  ImageState view(const VkImageSubresourceLayers& layers) const { return view(range_of(layers)); }
  // As shaders see it.
  ImageState view_as(VkFormat view_format, const VkImageSubresourceRange& range) const;
  uint32_t block_side() const { return decoded.empty() ? 1 : image::kBlockSide; }

  VkFormat format;
  std::vector<ImageState> planes;
  std::vector<Decoded> decoded;  // in each way that a view may ask for
  std::byte* memory = nullptr;
  bool is_volume;
  VkDeviceSize size = 0;
};

// A descriptor shares the state, since a dispatch looks at descriptors that its shader may never use.
struct ImageView {
  // Null if its format lacks the aspect. It need not be one that the view was made for.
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
