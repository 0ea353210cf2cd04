#include "driver/vulkan/layouts.h"

#include <utility>

#include "ir/limits.h"

namespace lanewise::vulkan {
namespace {

bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

// The count of an inline block is its size in bytes.
bool is_inline_block(const VkDescriptorSetLayoutBinding& binding) {
  return SetLayout::Binding{binding.descriptorType}.is_inline();
}

uint64_t descriptors_in(const VkDescriptorSetLayoutCreateInfo& info) {
  uint64_t count = 0;
  for (const auto& binding : std::span(info.pBindings, info.bindingCount)) {
    count += is_inline_block(binding) ? 1 : binding.descriptorCount;
  }
  return count;
}

bool is_within_limits(const VkDescriptorSetLayoutCreateInfo& info) {
  uint32_t blocks = 0;
  for (const auto& binding : std::span(info.pBindings, info.bindingCount)) {
    if (!is_inline_block(binding)) continue;
    if (++blocks > kMaxInlineBlocks || binding.descriptorCount > kMaxInlineBlockBytes) return false;
  }
  return descriptors_in(info) <= kMaxDescriptorsPerBinding;
}

}  // namespace

SetLayout::SetLayout(const VkDescriptorSetLayoutCreateInfo& info) {
  if (!is_within_limits(info)) throw Failure{VK_ERROR_OUT_OF_HOST_MEMORY};
  std::vector sorted(info.pBindings, info.pBindings + info.bindingCount);
  std::ranges::sort(sorted, {}, &VkDescriptorSetLayoutBinding::binding);
  for (const VkDescriptorSetLayoutBinding& given : sorted) {
    Binding& binding = bindings[given.binding] = {given.descriptorType, given.descriptorCount, size, inline_size};
    if (binding.is_inline()) binding.inline_size = std::exchange(binding.count, 1);
    for (uint32_t i = 0; i < binding.count; ++i) {
      if (is_dynamic(binding.type)) dynamic.push_back(size + i);
      if (binding.has_samplers() && given.pImmutableSamplers != nullptr)
        immutable_samplers[size + i] = unwrap(given.pImmutableSamplers[i])->state;
    }
    size += binding.count;
    inline_size += binding.inline_size;
  }
}

VkResult CreateDescriptorSetLayout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info, const VkAllocationCallbacks*,
                                   VkDescriptorSetLayout* out) {
  return publish(std::make_unique<DescriptorSetLayout>(std::make_shared<SetLayout>(*info)), out);
}

void DestroyDescriptorSetLayout(VkDevice, VkDescriptorSetLayout layout, const VkAllocationCallbacks*) {
  destroy(layout);
}

void GetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* out) {
  out->supported = VkBool32{is_within_limits(*info)};
  const auto* flags = find_next<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  uint32_t most = 0;
  for (uint32_t i = 0; flags != nullptr && i < flags->bindingCount && out->supported != VK_FALSE; ++i) {
    if ((flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) == 0) continue;
    const uint32_t spare = kMaxDescriptorsPerBinding - static_cast<uint32_t>(descriptors_in(*info));
    most = is_inline_block(info->pBindings[i]) ? kMaxInlineBlockBytes : info->pBindings[i].descriptorCount + spare;
  }
  fill_next<VkDescriptorSetVariableDescriptorCountLayoutSupport>(
      out->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT, most);
}

VkResult CreatePipelineLayout(VkDevice, const VkPipelineLayoutCreateInfo* info, const VkAllocationCallbacks*,
                              VkPipelineLayout* out) {
  auto layout = std::make_unique<PipelineLayout>();
  for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
    layout->sets.push_back(unwrap(set)->shared);
  return publish(std::move(layout), out);
}

void DestroyPipelineLayout(VkDevice, VkPipelineLayout layout, const VkAllocationCallbacks*) { destroy(layout); }

}  // namespace lanewise::vulkan
