// Binds pipelines, descriptor sets and push constants in a command buffer.

#include "driver/vulkan/commands/bindings.h"

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/pipeline/pipeline.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

void push_descriptors(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout pipeline_layout,
                      uint32_t index, const std::invocable<DescriptorSet&> auto& update) {
  const std::shared_ptr<const SetLayout>& layout = unwrap(pipeline_layout)->sets.at(index);
  BoundSets& bound = unwrap(buffer)->bound.sets.at(point);
  const DescriptorSet* last = bound.last_pushed;
  const bool carries_over = last != nullptr && last->layout->bindings == layout->bindings &&
                            last->layout->immutable_samplers == layout->immutable_samplers;
  auto set = std::make_unique<DescriptorSet>(layout);
  if (carries_over) set->copy_all(*last);
  update(*set);
  bound.last_pushed = unwrap(buffer)->pushed_sets.emplace_back(std::move(set)).get();
  bound.sets.at(index) = {bound.last_pushed};
}

// Returns whether a command must copy the descriptors of a dynamic, variable or volatile binding each time it runs.
// Dynamic offsets are added to the copy. Otherwise a copy is needed where unused descriptors are read too, since those
// may be missing or change meanwhile. Variants::kernel_for() reads all of a small array of images or samplers, and the
// sanitizer reads all of any array.
bool needs_snapshot(const SetLayout::Binding& binding, const ResourcePlace& place, const Settings& settings) {
  if (binding.is_dynamic() || settings.sanitizer) return true;
  return (binding.has_images() || binding.has_samplers()) && place.count <= Variants::kLargestCompared;
}

}  // namespace

BoundResources BoundSets::resources_at(std::span<const ResourcePlace> places, const Settings& settings) const {
  BoundResources resources;
  resources.arrays.reserve(places.size());
  for (const ResourcePlace& place : places) {
    const auto& [set, offsets] = sets.at(place.set);
    if (set == nullptr) fail("a shader uses descriptor set {}, which is not bound", place.set);
    const SetLayout& layout = *set->layout;
    const DescriptorTable& table = set->table(place.is_sampler);
    if (table.data() == nullptr || place.first + place.count > layout.size)
      fail("descriptor set {} has another layout than the pipeline was made for", place.set);
    resources.arrays.push_back(table.data() + place.first);
    if (settings.sanitizer) resources.uses.push_back({place.kind});
    const auto special = layout.special.find(place.first);
    if (special == layout.special.end() || !needs_snapshot(special->second, place, settings)) continue;
    BoundResources::Copied copied{resources.arrays.size() - 1, &table, place.first, place.count,
                                  unwritten_descriptor_for(special->second, place.is_sampler)};
    if (special->second.is_dynamic()) {
      const size_t first_offset = std::ranges::lower_bound(layout.dynamic, place.first) - layout.dynamic.begin();
      for (uint32_t i = 0; i < place.count; ++i) copied.offsets.push_back(offsets.at(first_offset + i));
    }
    resources.copied.push_back(std::move(copied));
  }
  return resources;
}

void CmdPushDescriptorSet(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t index,
                          uint32_t count, const VkWriteDescriptorSet* writes) {
  push_descriptors(buffer, point, layout, index, [&](DescriptorSet& set) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count)) set.write(write);
  });
}

void CmdPushDescriptorSetWithTemplate(VkCommandBuffer buffer, VkDescriptorUpdateTemplate updates,
                                      VkPipelineLayout layout, uint32_t index, const void* data) {
  push_descriptors(buffer, unwrap(updates)->bind_point, layout, index,
                   [&](DescriptorSet& set) { set.write(*unwrap(updates), data); });
}

void CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipeline pipeline) {
  unwrap(pipeline)->bind(unwrap(buffer)->bound);
}

void CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout, uint32_t first,
                           uint32_t count, const VkDescriptorSet* sets, uint32_t /*offset_count*/,
                           const uint32_t* offsets) {
  for (uint32_t i = 0; i < count; ++i) {
    const DescriptorSet* set = unwrap(sets[i]);
    const uint32_t* own_offsets = std::exchange(offsets, offsets + set->layout->dynamic.size());
    unwrap(buffer)->bound.sets.at(point).sets.at(first + i) = {set, {own_offsets, offsets}};
  }
}

void CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout, VkShaderStageFlags, uint32_t offset, uint32_t size,
                      const void* values) {
  if (uint64_t{offset} + size > kMaxPushConstantBytes)
    fail("push constants exceed the limit of {} bytes", kMaxPushConstantBytes);
  std::vector<std::byte>& constants = unwrap(buffer)->bound.push_constants;
  constants.resize(std::max<size_t>(constants.size(), offset + size));
  std::copy_n(static_cast<const std::byte*>(values), size, constants.begin() + offset);
}

}  // namespace lanewise::vulkan
