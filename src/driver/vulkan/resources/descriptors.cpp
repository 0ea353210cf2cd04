#include "driver/vulkan/resources/descriptors.h"

#include <cstring>
#include <ranges>

#include "driver/vulkan/pool.h"
#include "driver/vulkan/resources/memory.h"

namespace lanewise::vulkan {

struct DescriptorPool : Pool<DescriptorSet> {};

namespace {

template <class Handle>
auto state_of(Handle handle) {
  return handle != nullptr ? unwrap(handle)->state : nullptr;
}

// Returns the binding with the size that it has in one set, which may be smaller if its size is variable.
SetLayout::Binding as_allocated(SetLayout::Binding binding, uint32_t variable_count) {
  uint32_t& size = binding.is_inline() ? binding.inline_size : binding.count;
  if (binding.is_variable()) size = std::min(size, variable_count);
  return binding;
}

// This copies the bytes because the data of an update template need not be aligned.
template <class Info>
Info read_as(const void* bytes) {
  Info info{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a handle
  std::memcpy(static_cast<void*>(&info), bytes, sizeof(Info));
  return info;
}

}  // namespace

Descriptor unwritten_descriptor_for(const SetLayout::Binding& binding, bool is_sampler) {
  if (is_sampler) return unwritten_sampler();
  return binding.has_images() ? unwritten_image() : unwritten_buffer();
}

DescriptorSet::DescriptorSet(std::shared_ptr<const SetLayout> set_layout, uint32_t variable_count)
    : layout(std::move(set_layout)), inline_data_(layout->inline_size) {
  if (layout->bindings.empty()) return;
  const SetLayout::Binding last = as_allocated(layout->bindings.rbegin()->second, variable_count);
  const uint32_t size = last.first + last.count;
  descriptors_.allocate(size, layout->size);
  if (std::ranges::any_of(std::views::values(layout->bindings), &SetLayout::Binding::has_samplers))
    samplers_.allocate(size, layout->size);

  for (const SetLayout::Binding& declared : std::views::values(layout->bindings)) {
    const SetLayout::Binding binding = as_allocated(declared, variable_count);
    const Descriptor initial = binding.is_inline()
                                   ? Descriptor{inline_data_.data() + binding.inline_offset, binding.inline_size}
                                   : unwritten_descriptor_for(binding, false);
    std::fill_n(descriptors_.data() + binding.first, binding.count, initial);
  }
  std::fill_n(samplers_.data(), samplers_.size(), unwritten_sampler());
  for (const auto& [index, state] : layout->immutable_samplers) {
    if (index >= size) break;
    samplers_.set(index, state);
  }
}

void DescriptorSet::write_one(VkDescriptorType type, uint32_t index, const void* info) {
  const SetLayout::Binding kind{type};
  if (kind.has_texel_buffers()) {
    descriptors_.set(index, state_of(read_as<VkBufferView>(info)));
  } else if (kind.has_images() || kind.has_samplers()) {
    const auto image = read_as<VkDescriptorImageInfo>(info);
    if (kind.has_images()) descriptors_.set(index, state_of(image.imageView));
    if (kind.has_samplers() && !layout->immutable_samplers.contains(index))
      samplers_.set(index, state_of(image.sampler));
  } else {
    const auto [buffer, offset, range] = read_as<VkDescriptorBufferInfo>(info);
    const std::span<std::byte> bytes =
        buffer != nullptr ? unwrap(buffer)->bytes(offset, range) : std::span<std::byte>();
    descriptors_.set(index, {bytes.data(), static_cast<uint32_t>(std::min<size_t>(bytes.size(), kMaxBufferBytes))});
  }
}

void DescriptorSet::write(const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  const SetLayout::Binding& binding = layout->bindings.at(entry.dstBinding);
  const std::byte* first = static_cast<const std::byte*>(data) + entry.offset;
  if (binding.is_inline()) {
    std::memcpy(&inline_data_[binding.inline_offset + entry.dstArrayElement], first, entry.descriptorCount);
    return;
  }
  for (uint32_t i = 0; i < entry.descriptorCount; ++i) {
    write_one(entry.descriptorType, binding.first + entry.dstArrayElement + i, first + (i * entry.stride));
  }
}

void DescriptorSet::write(const DescriptorUpdateTemplate& updates, const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : updates.entries) write(entry, data);
}

void DescriptorSet::write(const VkWriteDescriptorSet& update) {
  const auto from = [&](const void* data, size_t stride) {
    write({update.dstBinding, update.dstArrayElement, update.descriptorCount, update.descriptorType, 0, stride}, data);
  };
  const SetLayout::Binding kind{update.descriptorType};
  if (kind.is_inline()) {
    const auto* block = find_next<VkWriteDescriptorSetInlineUniformBlock>(
        update.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    from(block->pData, 1);
  } else if (kind.has_texel_buffers()) {
    from(static_cast<const void*>(update.pTexelBufferView), sizeof(VkBufferView));
  } else if (kind.has_images() || kind.has_samplers()) {
    from(update.pImageInfo, sizeof(VkDescriptorImageInfo));
  } else {
    from(update.pBufferInfo, sizeof(VkDescriptorBufferInfo));
  }
}

void DescriptorSet::copy(const VkCopyDescriptorSet& update) {
  const DescriptorSet& source = *unwrap(update.srcSet);
  const SetLayout::Binding& from = source.layout->bindings.at(update.srcBinding);
  const SetLayout::Binding& to = layout->bindings.at(update.dstBinding);
  if (from.is_inline()) {
    write({update.dstBinding, update.dstArrayElement, update.descriptorCount, to.type,
           from.inline_offset + update.srcArrayElement},
          source.inline_data_.data());
    return;
  }
  for (uint32_t i = 0; i < update.descriptorCount; ++i) {
    const uint32_t old_index = from.first + update.srcArrayElement + i;
    const uint32_t index = to.first + update.dstArrayElement + i;
    descriptors_.copy(index, source.descriptors_, old_index);
    if (to.has_samplers() && !layout->immutable_samplers.contains(index))
      samplers_.copy(index, source.samplers_, old_index);
  }
}

void DescriptorSet::copy_all(const DescriptorSet& source) {
  for (uint32_t i = 0; i < descriptors_.size(); ++i) descriptors_.copy(i, source.descriptors_, i);
  for (uint32_t i = 0; i < samplers_.size(); ++i) samplers_.copy(i, source.samplers_, i);
}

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
  const auto* variable = find_next<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  return unwrap(info->descriptorPool)->allocate(std::span(out, info->descriptorSetCount), [&](size_t i) {
    const uint32_t count = variable != nullptr && i < variable->descriptorSetCount ? variable->pDescriptorCounts[i] : 0;
    return std::make_unique<DescriptorSet>(unwrap(info->pSetLayouts[i])->shared, count);
  });
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
  unwrap(pool)->free(std::span(sets, count));
  return VK_SUCCESS;
}

void UpdateDescriptorSets(VkDevice, uint32_t write_count, const VkWriteDescriptorSet* writes, uint32_t copy_count,
                          const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count)) unwrap(write.dstSet)->write(write);
  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) unwrap(copy.dstSet)->copy(copy);
}

VkResult CreateDescriptorUpdateTemplate(VkDevice, const VkDescriptorUpdateTemplateCreateInfo* info,
                                        const VkAllocationCallbacks*, VkDescriptorUpdateTemplate* out) {
  const auto* entries = info->pDescriptorUpdateEntries;
  return publish(std::make_unique<DescriptorUpdateTemplate>(
                     std::vector(entries, entries + info->descriptorUpdateEntryCount), info->pipelineBindPoint),
                 out);
}

void DestroyDescriptorUpdateTemplate(VkDevice, VkDescriptorUpdateTemplate updates, const VkAllocationCallbacks*) {
  destroy(updates);
}

void UpdateDescriptorSetWithTemplate(VkDevice, VkDescriptorSet set, VkDescriptorUpdateTemplate updates,
                                     const void* data) {
  unwrap(set)->write(*unwrap(updates), data);
}

}  // namespace lanewise::vulkan
