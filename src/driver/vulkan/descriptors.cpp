#include "driver/vulkan/descriptors.h"

#include <cstring>

#include "driver/vulkan/memory.h"
#include "driver/vulkan/pool.h"

namespace lanewise::vulkan {

struct DescriptorPool : Pool<DescriptorSet> {};

namespace {

// What a null or unwritten descriptor points to.
template <class State>
Descriptor empty_descriptor() {
  static State state;
  return descriptor_of(state);
}

template <class Handle>
auto state_of(Handle handle) {
  return handle != nullptr ? unwrap(handle)->state : nullptr;
}

template <class Held>
Held::mapped_type held_at(const Held& held, uint32_t index) {
  return held.contains(index) ? held.at(index) : nullptr;
}

// A template's data need not be aligned.
template <class Info>
Info read_as(const void* bytes) {
  Info info{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a handle
  std::memcpy(static_cast<void*>(&info), bytes, sizeof(Info));
  return info;
}

}  // namespace

DescriptorSet::DescriptorSet(std::shared_ptr<const SetLayout> set_layout)
    : layout(std::move(set_layout)), descriptors(layout->size), inline_data_(layout->inline_size) {
  for (const auto& [number, binding] : layout->bindings) {
    if (binding.is_inline())
      descriptors[binding.first] = {inline_data_.data() + binding.inline_offset, binding.inline_size};
    if (binding.has_images())
      std::fill_n(descriptors.begin() + binding.first, binding.count, empty_descriptor<ImageState>());
    if (binding.has_samplers()) samplers.resize(layout->size, empty_descriptor<SamplerState>());
  }
  for (const auto& [index, state] : layout->immutable_samplers) samplers[index] = descriptor_of(*state);
}

void DescriptorSet::set_image(uint32_t index, const std::shared_ptr<ImageState>& state) {
  held_images_[index] = state;
  descriptors[index] = state ? descriptor_of(*state) : empty_descriptor<ImageState>();
}

void DescriptorSet::set_sampler(uint32_t index, const std::shared_ptr<SamplerState>& state) {
  held_samplers_[index] = state;
  samplers[index] = state ? descriptor_of(*state) : empty_descriptor<SamplerState>();
}

void DescriptorSet::write_one(VkDescriptorType type, uint32_t index, const void* info) {
  const SetLayout::Binding kind{type};
  if (kind.has_texel_buffers()) {
    set_image(index, state_of(read_as<VkBufferView>(info)));
  } else if (kind.has_images() || kind.has_samplers()) {
    const auto image = read_as<VkDescriptorImageInfo>(info);
    if (kind.has_images()) set_image(index, state_of(image.imageView));
    if (kind.has_samplers() && !layout->immutable_samplers.contains(index)) set_sampler(index, state_of(image.sampler));
  } else {
    const auto [buffer, offset, range] = read_as<VkDescriptorBufferInfo>(info);
    const std::span<std::byte> bytes =
        buffer != nullptr ? unwrap(buffer)->bytes(offset, range) : std::span<std::byte>();
    descriptors[index] = {bytes.data(), static_cast<uint32_t>(std::min<size_t>(bytes.size(), kMaxBufferBytes))};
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
    descriptors[index] = source.descriptors[old_index];
    if (to.has_images()) set_image(index, held_at(source.held_images_, old_index));
    if (!to.has_samplers() || layout->immutable_samplers.contains(index)) continue;
    const auto& immutable = source.layout->immutable_samplers;
    set_sampler(index, held_at(immutable.contains(old_index) ? immutable : source.held_samplers_, old_index));
  }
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
  return unwrap(info->descriptorPool)->allocate(std::span(out, info->descriptorSetCount), [&](size_t i) {
    return std::make_unique<DescriptorSet>(unwrap(info->pSetLayouts[i])->shared);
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
