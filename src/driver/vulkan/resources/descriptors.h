// Defines descriptor sets, which hold their descriptors in the form that kernels read.
#pragma once

#include "driver/vulkan/resources/layouts.h"
#include "runtime/descriptor_table.h"

namespace lanewise::vulkan {

// Returns what a descriptor of this binding holds until it is written.
Descriptor unwritten_descriptor_for(const SetLayout::Binding& binding, bool is_sampler);

struct DescriptorUpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bind_point;  // Only a template that pushes descriptors uses this.
};

// Vulkan lets an update run past the end of one binding into the next. That needs no code here, because the layout puts
// consecutive bindings side by side.
struct DescriptorSet {
  // `variable_count` is the size of the layout's variable binding, if it has one.
  explicit DescriptorSet(std::shared_ptr<const SetLayout> set_layout, uint32_t variable_count = 0);

  void write(const VkWriteDescriptorSet& update);
  void write(const DescriptorUpdateTemplate& updates, const void* data);
  void copy(const VkCopyDescriptorSet& update);
  // Copies every descriptor of `source`. Both sets must have the same layout, with no inline uniform block in it.
  void copy_all(const DescriptorSet& source);

  const DescriptorTable& table(bool of_samplers) const { return of_samplers ? samplers_ : descriptors_; }

  const std::shared_ptr<const SetLayout> layout;

 private:
  void write(const VkDescriptorUpdateTemplateEntry& entry, const void* data);
  void write_one(VkDescriptorType type, uint32_t index, const void* info);

  DescriptorTable descriptors_;
  DescriptorTable samplers_;  // This is indexed like `descriptors_`, and is empty if the layout has no samplers.
  std::vector<std::byte> inline_data_;
};

}  // namespace lanewise::vulkan
