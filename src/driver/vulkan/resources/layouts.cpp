#include "driver/vulkan/resources/layouts.h"

#include <utility>

#include "ir/limits.h"

namespace lanewise::vulkan {
namespace {

VkDescriptorBindingFlags flags_of(const VkDescriptorSetLayoutCreateInfo& info, uint32_t index) {
  const auto* given = find_next<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  return given != nullptr && index < given->bindingCount ? given->pBindingFlags[index] : 0;
}

// For an inline uniform block, `descriptorCount` is its size in bytes.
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
  std::map<uint32_t, uint32_t> index_by_number;
  for (uint32_t i = 0; i < info.bindingCount; ++i) index_by_number[info.pBindings[i].binding] = i;
  for (const auto& [number, index] : index_by_number) {
    const VkDescriptorSetLayoutBinding& given = info.pBindings[index];
    Binding& binding = bindings[number] = {given.descriptorType, given.descriptorCount, size, inline_size};
    binding.flags = flags_of(info, index);
    if (binding.is_inline()) binding.inline_size = std::exchange(binding.count, std::min(binding.count, 1U));
    if (binding.count != 0 && (binding.is_dynamic() || binding.is_variable() || binding.is_volatile()))
      special[binding.first] = binding;
    for (uint32_t i = 0; i < binding.count; ++i) {
      if (binding.is_dynamic()) dynamic.push_back(size + i);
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
  uint32_t most = 0;
  for (uint32_t i = 0; i < info->bindingCount && out->supported != VK_FALSE; ++i) {
    if ((flags_of(*info, i) & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) == 0) continue;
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
