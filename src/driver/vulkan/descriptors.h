#pragma once

#include "driver/vulkan/layouts.h"
#include "ir/arguments.h"

namespace lanewise::vulkan {

struct DescriptorUpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bind_point;  // if it pushes
};

// An update may run on into the next bindings, which the layout puts right after.
struct DescriptorSet {
  explicit DescriptorSet(std::shared_ptr<const SetLayout> set_layout);

  void write(const VkWriteDescriptorSet& update);
  void write(const DescriptorUpdateTemplate& updates, const void* data);
  void copy(const VkCopyDescriptorSet& update);

  std::shared_ptr<const SetLayout> layout;
  std::vector<Descriptor> descriptors;
  std::vector<Descriptor> samplers;  // alongside; empty if the layout has none

 private:
  void write(const VkDescriptorUpdateTemplateEntry& entry, const void* data);
  void write_one(VkDescriptorType type, uint32_t index, const void* info);
  void set_image(uint32_t index, const std::shared_ptr<ImageState>& state);
  void set_sampler(uint32_t index, const std::shared_ptr<SamplerState>& state);

  std::map<uint32_t, std::shared_ptr<ImageState>> held_images_;
  std::map<uint32_t, std::shared_ptr<SamplerState>> held_samplers_;
  std::vector<std::byte> inline_data_;
};

}  // namespace lanewise::vulkan
