#include "driver/vulkan/commands/command_buffer.h"

#include "driver/vulkan/pool.h"

namespace lanewise::vulkan {

struct CommandPool : Pool<CommandBuffer> {};

void CommandBuffer::execute(Queue& queue) const {
  ExecutionState state{queue};
  for (const Command& command : commands) command(state);
}

void fail_recording(VkCommandBuffer commands, VkResult result) { unwrap(commands)->status = result; }

VkResult CreateCommandPool(VkDevice, const VkCommandPoolCreateInfo*, const VkAllocationCallbacks*, VkCommandPool* out) {
  return publish(std::make_unique<CommandPool>(), out);
}

void DestroyCommandPool(VkDevice, VkCommandPool pool, const VkAllocationCallbacks*) { destroy(pool); }

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
  for (const auto& [key, buffer] : unwrap(pool)->objects) buffer->reset();
  return VK_SUCCESS;
}

void TrimCommandPool(VkDevice, VkCommandPool, VkCommandPoolTrimFlags) {}

VkResult AllocateCommandBuffers(VkDevice, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* out) {
  return unwrap(info->commandPool)->allocate(std::span(out, info->commandBufferCount), [](size_t) {
    return std::make_unique<CommandBuffer>();
  });
}

void FreeCommandBuffers(VkDevice, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
  unwrap(pool)->free(std::span(buffers, count));
}

VkResult ResetCommandBuffer(VkCommandBuffer buffer, VkCommandBufferResetFlags) {
  unwrap(buffer)->reset();
  return VK_SUCCESS;
}

VkResult BeginCommandBuffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo*) {
  return ResetCommandBuffer(buffer, 0);
}

VkResult EndCommandBuffer(VkCommandBuffer buffer) { return unwrap(buffer)->status; }

void CmdExecuteCommands(VkCommandBuffer buffer, uint32_t count, const VkCommandBuffer* secondaries) {
  for (VkCommandBuffer secondary : std::span(secondaries, count)) {
    record(buffer, [secondary](ExecutionState& state) { unwrap(secondary)->execute(state.queue); });
  }
}

// Only within a subpass can a command begin before the last has finished.
void CmdPipelineBarrier2(VkCommandBuffer buffer, const VkDependencyInfo*) {
  record(buffer, [](ExecutionState& state) { state.renderer.flush(); });
}

void CmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags, VkPipelineStageFlags, VkDependencyFlags, uint32_t,
                        const VkMemoryBarrier*, uint32_t, const VkBufferMemoryBarrier*, uint32_t,
                        const VkImageMemoryBarrier*) {
  CmdPipelineBarrier2(buffer, nullptr);
}

}  // namespace lanewise::vulkan
