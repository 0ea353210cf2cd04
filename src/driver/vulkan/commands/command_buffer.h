#pragma once

#include "driver/vulkan/commands/bindings.h"
#include "driver/vulkan/pipeline/dynamic_state.h"

namespace lanewise::vulkan {

struct ComputePipeline;
struct GraphicsPipeline;

template <class Value>
using ByBindPoint = std::array<Value, 2>;

// What earlier commands have bound.
struct ExecutionState {
  Queue& queue;
  Device& device = queue.device;
  Renderer& renderer = queue.renderer;
  const ComputePipeline* compute = nullptr;
  const GraphicsPipeline* graphics = nullptr;
  ByBindPoint<Bindings> bindings;
  std::array<std::byte, kMaxPushConstantBytes> push_constants{};

  DynamicState dynamic;
  std::array<std::span<std::byte>, kMaxVertexBindings> vertex_buffers;
  std::span<const std::byte> indices;
  uint32_t index_bytes = sizeof(uint32_t);
};

using Command = std::function<void(ExecutionState&)>;

struct CommandBuffer : Dispatchable {
  std::vector<Command> commands;
  VkResult status = VK_SUCCESS;
  ByBindPoint<std::shared_ptr<const DescriptorSet>> pushed;  // the next push changes a copy of it

  void reset() {
    commands.clear();
    pushed = {};
    status = VK_SUCCESS;
  }
  void execute(Queue& queue) const;
};

inline void record(VkCommandBuffer buffer, Command command) { unwrap(buffer)->commands.push_back(std::move(command)); }

}  // namespace lanewise::vulkan
