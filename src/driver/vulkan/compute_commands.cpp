#include <cstring>

#include "driver/vulkan/command_buffer.h"
#include "driver/vulkan/memory.h"
#include "driver/vulkan/pipeline.h"
#include "support/error.h"

namespace lanewise::vulkan {
namespace {

using Triple = std::array<uint32_t, 3>;

void dispatch(const ExecutionState& state, const Triple& first, const Triple& count) {
  if (state.pipeline == nullptr) fail("a dispatch has no pipeline");
  std::array<std::vector<Descriptor>, kMaxBoundSets> with_offsets;
  std::vector<const Descriptor*> resources;
  for (const Pipeline::Place& place : state.pipeline->places) {
    const auto& [set, offsets] = state.sets.at(place.set);
    if (set == nullptr) fail("a dispatch uses descriptor set {}, which is not bound", place.set);
    if (place.is_sampler) {
      resources.push_back(&set->samplers.at(place.first));
      continue;
    }
    std::vector<Descriptor>& copy = with_offsets[place.set];
    if (!offsets.empty() && copy.empty()) {
      copy = set->descriptors;
      for (size_t i = 0; i < offsets.size(); ++i) copy[set->layout->dynamic[i]].address += offsets[i];
    }
    resources.push_back(&(offsets.empty() ? set->descriptors : copy).at(place.first));
  }
  StandardStreams sink;
  state.pipeline->variants->kernel_for(resources).run({resources, state.push_constants, count, first, &sink,
                                                       state.device.physical.settings.threads, &state.device.is_lost});
}

void push_descriptors(VkCommandBuffer buffer, VkPipelineLayout pipeline_layout, uint32_t index,
                      const std::invocable<DescriptorSet&> auto& update) {
  const std::shared_ptr<const SetLayout>& layout = unwrap(pipeline_layout)->sets.at(index);
  std::shared_ptr<const DescriptorSet>& last = unwrap(buffer)->pushed;
  const bool carries_over = last && last->layout->bindings == layout->bindings &&
                            last->layout->immutable_samplers == layout->immutable_samplers;
  const auto set = carries_over ? std::make_shared<DescriptorSet>(*last) : std::make_shared<DescriptorSet>(layout);
  update(*set);
  last = set;
  record(buffer, [set, index](ExecutionState& state) { state.sets.at(index) = {set.get()}; });
}

}  // namespace

void CmdPushDescriptorSetKHR(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipelineLayout layout, uint32_t index,
                             uint32_t count, const VkWriteDescriptorSet* writes) {
  push_descriptors(buffer, layout, index, [&](DescriptorSet& set) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count)) set.write(write);
  });
}

void CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer buffer, VkDescriptorUpdateTemplate updates,
                                         VkPipelineLayout layout, uint32_t index, const void* data) {
  push_descriptors(buffer, layout, index, [&](DescriptorSet& set) { set.write(*unwrap(updates), data); });
}

void CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipeline pipeline) {
  record(buffer, [pipeline](ExecutionState& state) { state.pipeline = unwrap(pipeline); });
}

void CmdBindDescriptorSets(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipelineLayout, uint32_t first,
                           uint32_t count, const VkDescriptorSet* sets, uint32_t /*offset_count*/,
                           const uint32_t* offsets) {
  for (uint32_t i = 0; i < count; ++i) {
    const DescriptorSet* set = unwrap(sets[i]);
    const ExecutionState::BoundSet bound{set, {offsets, offsets + set->layout->dynamic.size()}};
    offsets += bound.dynamic_offsets.size();
    record(buffer, [bound, index = first + i](ExecutionState& state) { state.sets.at(index) = bound; });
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

void CmdDispatchBase(VkCommandBuffer buffer, uint32_t first_x, uint32_t first_y, uint32_t first_z, uint32_t x,
                     uint32_t y, uint32_t z) {
  record(buffer, [=](ExecutionState& state) { dispatch(state, {first_x, first_y, first_z}, {x, y, z}); });
}

void CmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
  CmdDispatchBase(buffer, 0, 0, 0, x, y, z);
}

void CmdDispatchIndirect(VkCommandBuffer buffer, VkBuffer counts, VkDeviceSize offset) {
  record(buffer, [=](ExecutionState& state) {
    Triple count{};
    std::memcpy(count.data(), unwrap(counts)->bytes(offset).data(), sizeof(count));
    dispatch(state, {}, count);
  });
}

}  // namespace lanewise::vulkan
