// The commands that bind pipelines, descriptors and push constants.

#include "driver/vulkan/commands/bindings.h"

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/pipeline/pipeline.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

void push_descriptors(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout pipeline_layout,
                      uint32_t index, const std::invocable<DescriptorSet&> auto& update) {
  const std::shared_ptr<const SetLayout>& layout = unwrap(pipeline_layout)->sets.at(index);
  std::shared_ptr<const DescriptorSet>& last = unwrap(buffer)->pushed.at(point);
  const bool carries_over = last && last->layout->bindings == layout->bindings &&
                            last->layout->immutable_samplers == layout->immutable_samplers;
  const auto set = std::make_shared<DescriptorSet>(layout);
  if (carries_over) set->copy_all(*last);
  update(*set);
  last = set;
  record(buffer, [=](ExecutionState& state) { state.bindings.at(point).sets.at(index) = {set.get()}; });
}

// A kernel follows only the descriptors that it uses. But the choice of a variant follows all those of a small array of
// images or samplers, and the sanitizer all of any array, so for them none may change or be missing.
bool needs_snapshot(const SetLayout::Binding& binding, const ResourcePlace& place, const Settings& settings) {
  if (binding.is_dynamic() || settings.sanitizer) return true;
  return (binding.has_images() || binding.has_samplers()) && place.count <= Variants::kLargestCompared;
}

}  // namespace

std::vector<const Descriptor*> Bindings::resources_at(std::span<const ResourcePlace> places, const Settings& settings,
                                                      Copies& copies) const {
  std::vector<const Descriptor*> resources;
  for (const ResourcePlace& place : places) {
    const auto& [set, offsets] = sets.at(place.set);
    if (set == nullptr) fail("a shader uses descriptor set {}, which is not bound", place.set);
    const SetLayout& layout = *set->layout;
    const DescriptorTable& table = set->table(place.is_sampler);
    if (table.data() == nullptr || place.first + place.count > layout.size)
      fail("descriptor set {} has another layout than the pipeline was made for", place.set);
    const auto special = layout.special.find(place.first);
    if (special == layout.special.end() || !needs_snapshot(special->second, place, settings)) {
      resources.push_back(table.data() + place.first);
      continue;
    }
    Descriptor* copy = copies.emplace_back(set->snapshot(special->second, place.count, place.is_sampler)).data();
    if (special->second.is_dynamic()) {
      const size_t first_offset = std::ranges::lower_bound(layout.dynamic, place.first) - layout.dynamic.begin();
      for (uint32_t i = 0; i < place.count; ++i) copy[i].address += offsets.at(first_offset + i);
    }
    resources.push_back(copy);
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
  record(buffer, [pipeline](ExecutionState& state) { unwrap(pipeline)->bind(state); });
}

void CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout, uint32_t first,
                           uint32_t count, const VkDescriptorSet* sets, uint32_t /*offset_count*/,
                           const uint32_t* offsets) {
  for (uint32_t i = 0; i < count; ++i) {
    const DescriptorSet* set = unwrap(sets[i]);
    const Bindings::BoundSet bound{set, {offsets, offsets + set->layout->dynamic.size()}};
    offsets += bound.dynamic_offsets.size();
    record(buffer, [=](ExecutionState& state) { state.bindings.at(point).sets.at(first + i) = bound; });
  }
}

void CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout, VkShaderStageFlags, uint32_t offset, uint32_t size,
                      const void* values) {
  if (uint64_t{offset} + size > kMaxPushConstantBytes)
    fail("push constants exceed the limit of {} bytes", kMaxPushConstantBytes);
  const auto* bytes = static_cast<const std::byte*>(values);
  record(buffer, [offset, copy = std::vector(bytes, bytes + size)](ExecutionState& state) {
    std::ranges::copy(copy, state.push_constants.begin() + offset);
  });
}

}  // namespace lanewise::vulkan
