#pragma once

#include <mutex>

#include "driver/vulkan/resources/descriptor_table.h"
#include "driver/vulkan/resources/layouts.h"

namespace lanewise::vulkan {

struct DescriptorUpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bind_point;  // if it pushes
};

// An update may run on into the next bindings, which the layout puts right after.
struct DescriptorSet {
  // `variable_count` is the size of the layout's variable binding, if it has one.
  explicit DescriptorSet(std::shared_ptr<const SetLayout> set_layout, uint32_t variable_count = 0);

  void write(const VkWriteDescriptorSet& update);
  void write(const DescriptorUpdateTemplate& updates, const void* data);
  void copy(const VkCopyDescriptorSet& update);
  // The other set has an equal layout, with no inline block.
  void copy_all(const DescriptorSet& source);

  const DescriptorTable& table(bool of_samplers) const { return of_samplers ? samplers_ : descriptors_; }
  // A copy of the start of a binding, which later updates leave alone. Empty descriptors stand for those that a
  // variable binding lacks.
  DescriptorTable snapshot(const SetLayout::Binding& binding, uint32_t count, bool of_samplers) const;

  const std::shared_ptr<const SetLayout> layout;

 private:
  void write(const VkDescriptorUpdateTemplateEntry& entry, const void* data);
  void write_one(VkDescriptorType type, uint32_t index, const void* info);

  // Several threads may update a volatile binding at once, while a queue takes a snapshot of it.
  mutable std::mutex mutex_;
  DescriptorTable descriptors_;
  DescriptorTable samplers_;  // alongside; empty if the layout has none
  std::vector<std::byte> inline_data_;
};

}  // namespace lanewise::vulkan
