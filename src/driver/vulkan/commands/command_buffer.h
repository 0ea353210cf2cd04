// A command buffer is a list of commands. Calls that only bind or set state are applied while it is recorded, so each
// dispatch and draw in the list is complete in itself.
#pragma once

#include "driver/vulkan/commands/bindings.h"
#include "driver/vulkan/pipeline/dynamic_state.h"

namespace lanewise::vulkan {

struct ComputePipeline;
struct GraphicsPipeline;

// Holds what the calls so far have bound or set in a command buffer.
struct BoundState {
  const ComputePipeline* compute = nullptr;
  const GraphicsPipeline* graphics = nullptr;
  std::array<BoundSets, 2> sets;  // This is indexed by VkPipelineBindPoint.
  std::vector<std::byte> push_constants;

  DynamicState dynamic;
  std::array<std::span<std::byte>, kMaxVertexBindings> vertex_buffers;
  std::span<const std::byte> indices;
  uint32_t index_bytes = sizeof(uint32_t);
};

struct CommandBuffer : Dispatchable {
  CommandBuffer(const Settings& device_settings, uint32_t queue_family)
      : settings(device_settings), family(queue_family) {}

  void reset();

  const Settings& settings;
  uint32_t family;
  std::vector<Command> commands;
  // The commands point into these sets, which were made for pushed descriptors.
  std::vector<std::unique_ptr<const DescriptorSet>> pushed_sets;
  BoundState bound;
  VkResult status = VK_SUCCESS;
};

template <class Kind>
void record(VkCommandBuffer buffer, Kind command) {
  unwrap(buffer)->commands.emplace_back(std::move(command));
}

// Must be called before the regions of a copy or a fill are recorded.
inline void begin_transfer(VkCommandBuffer buffer, std::string_view call) {
  if (unwrap(buffer)->settings.sanitizer) record(buffer, TransferCallCommand{call});
}

}  // namespace lanewise::vulkan
