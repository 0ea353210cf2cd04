// Adds images to the Vulkan client in host.h.
#pragma once

#include "host/host.h"

namespace lanewise::host {

struct PictureShape {
  VkFormat format = VK_FORMAT_R32_SFLOAT;
  VkExtent3D extent = {1, 1, 1};
  VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
  uint32_t layers = 1;
  uint32_t levels = 1;
  VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT;  // transfers are always allowed too
  VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
};

// A picture is a Vulkan image that always stays in the general layout.
class Picture {
 public:
  static constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;

  Picture(Session& session, const PictureShape& shape);

  // These two copy all the layers of one level, packed tightly.
  void write(const Words& words, uint32_t level = 0, VkImageAspectFlags aspect = 0) const;
  Words read(size_t count, uint32_t level = 0, VkImageAspectFlags aspect = 0) const;

  VkImageView view(const VkComponentMapping& swizzle = {}) const;
  Binding stored() const;
  Binding sampled(VkSamplerCreateInfo sampler = {}, const VkComponentMapping& swizzle = {}) const;

  const PictureShape& shape() const { return shape_; }
  VkImageSubresourceRange everything() const { return {shape_.aspects, 0, shape_.levels, 0, shape_.layers}; }

  VkImage image;

 private:
  VkBufferImageCopy region(uint32_t level, VkImageAspectFlags aspect) const;

  Session& session_;
  PictureShape shape_;
};

using Floats = std::vector<float>;

Words bits_of(const Floats& values);
Floats floats_of(const Words& words);

}  // namespace lanewise::host
