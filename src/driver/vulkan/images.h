#pragma once

#include <vector>

#include "driver/vulkan/formats.h"

namespace lanewise::vulkan {

// Whatever its tiling, an image is its levels one after another, each of tightly packed slices. Stencil follows depth.
struct Image {
  explicit Image(const VkImageCreateInfo& info);

  // Some of the levels and layers of one aspect. A volume keeps all its slices.
  ImageState view(const VkImageSubresourceRange& range) const;
  ImageState view(const VkImageSubresourceLayers& layers) const {
    return view({layers.aspectMask, layers.mipLevel, 1, layers.baseArrayLayer, layers.layerCount});
  }

  std::vector<ImageState> planes;
  std::byte* memory = nullptr;
  bool is_volume;
  VkDeviceSize size = 0;
};

// A descriptor shares the state, since a dispatch looks at descriptors that its shader may never use.
struct ImageView {
  std::shared_ptr<ImageState> state;
};

struct BufferView {
  std::shared_ptr<ImageState> state;
};

struct Sampler {
  std::shared_ptr<SamplerState> state;
};

}  // namespace lanewise::vulkan
