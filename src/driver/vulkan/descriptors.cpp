#include "driver/vulkan/descriptors.h"

#include "driver/vulkan/memory.h"
#include "driver/vulkan/pool.h"

namespace lanewise::vulkan {

struct DescriptorPool : Pool<DescriptorSet> {};

namespace {

// An update may run on into the next bindings, which the layout puts right after.
Descriptor* descriptor_at(VkDescriptorSet set, uint32_t binding, uint32_t element) {
  return &unwrap(set)->descriptors[unwrap(set)->layout->bindings.at(binding).first + element];
}

bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

}  // namespace

VkResult CreateDescriptorSetLayout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info, const VkAllocationCallbacks*,
                                   VkDescriptorSetLayout* out) {
  std::vector bindings(info->pBindings, info->pBindings + info->bindingCount);
  std::ranges::sort(bindings, {}, &VkDescriptorSetLayoutBinding::binding);
  auto layout = std::make_shared<SetLayout>();
  for (const VkDescriptorSetLayoutBinding& binding : bindings) {
    const VkDescriptorType type = binding.descriptorType;
    const bool is_buffer =
        is_dynamic(type) || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (!is_buffer && binding.descriptorCount != 0) {
      log("only uniform and storage buffers are supported as descriptors");
      return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    layout->bindings[binding.binding] = {binding.descriptorCount, layout->size};
    for (uint32_t i = 0; i < binding.descriptorCount && is_dynamic(type); ++i)
      layout->dynamic.push_back(layout->size + i);
    layout->size += binding.descriptorCount;
  }
  return publish(std::make_unique<DescriptorSetLayout>(layout), out);
}

void DestroyDescriptorSetLayout(VkDevice, VkDescriptorSetLayout layout, const VkAllocationCallbacks*) {
  destroy(layout);
}

VkResult CreatePipelineLayout(VkDevice, const VkPipelineLayoutCreateInfo* info, const VkAllocationCallbacks*,
                              VkPipelineLayout* out) {
  auto layout = std::make_unique<PipelineLayout>();
  for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
    layout->sets.push_back(unwrap(set)->shared);
  return publish(std::move(layout), out);
}

void DestroyPipelineLayout(VkDevice, VkPipelineLayout layout, const VkAllocationCallbacks*) { destroy(layout); }

VkResult CreateDescriptorPool(VkDevice, const VkDescriptorPoolCreateInfo*, const VkAllocationCallbacks*,
                              VkDescriptorPool* out) {
  return publish(std::make_unique<DescriptorPool>(), out);
}

void DestroyDescriptorPool(VkDevice, VkDescriptorPool pool, const VkAllocationCallbacks*) { destroy(pool); }

VkResult ResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
  unwrap(pool)->objects.clear();
  return VK_SUCCESS;
}

VkResult AllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* out) {
  return unwrap(info->descriptorPool)->allocate(std::span(out, info->descriptorSetCount), [&](size_t i) {
    const std::shared_ptr<const SetLayout>& layout = unwrap(info->pSetLayouts[i])->shared;
    return std::make_unique<DescriptorSet>(layout, std::vector<Descriptor>(layout->size));
  });
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
  unwrap(pool)->free(std::span(sets, count));
  return VK_SUCCESS;
}

void UpdateDescriptorSets(VkDevice, uint32_t write_count, const VkWriteDescriptorSet* writes, uint32_t copy_count,
                          const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count)) {
    Descriptor* descriptor = descriptor_at(write.dstSet, write.dstBinding, write.dstArrayElement);
    for (const VkDescriptorBufferInfo& info : std::span(write.pBufferInfo, write.descriptorCount)) {
      const std::span<std::byte> bytes = unwrap(info.buffer)->bytes(info.offset, info.range);
      *descriptor++ = {bytes.data(), static_cast<uint32_t>(std::min<size_t>(bytes.size(), kMaxBufferBytes))};
    }
  }
  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) {
    std::copy_n(descriptor_at(copy.srcSet, copy.srcBinding, copy.srcArrayElement), copy.descriptorCount,
                descriptor_at(copy.dstSet, copy.dstBinding, copy.dstArrayElement));
  }
}

}  // namespace lanewise::vulkan
