// Implements command pools, and allocates, resets and nests command buffers.

#include "driver/vulkan/commands/command_buffer.h"

#include "driver/vulkan/pool.h"

namespace lanewise::vulkan {

struct CommandPool : Pool<CommandBuffer> {
  uint32_t family = 0;
};

void CommandBuffer::reset() {
  commands.clear();
  pushed_sets.clear();
  bound = {};
  status = VK_SUCCESS;
}

void fail_recording(VkCommandBuffer commands, VkResult result) { unwrap(commands)->status = result; }

VkResult CreateCommandPool(VkDevice, const VkCommandPoolCreateInfo* info, const VkAllocationCallbacks*,
                           VkCommandPool* out) {
  auto pool = std::make_unique<CommandPool>();
  pool->family = info->queueFamilyIndex;
  return publish(std::move(pool), out);
}

void DestroyCommandPool(VkDevice, VkCommandPool pool, const VkAllocationCallbacks*) { destroy(pool); }

VkResult ResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
  for (const auto& [key, buffer] : unwrap(pool)->objects) buffer->reset();
  return VK_SUCCESS;
}

void TrimCommandPool(VkDevice, VkCommandPool, VkCommandPoolTrimFlags) {}

VkResult AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* out) {
  return unwrap(info->commandPool)->allocate(std::span(out, info->commandBufferCount), [&](size_t) {
    return std::make_unique<CommandBuffer>(unwrap(device)->physical.settings, unwrap(info->commandPool)->family);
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
  for (VkCommandBuffer secondary : std::span(secondaries, count))
    std::ranges::copy(unwrap(secondary)->commands, std::back_inserter(unwrap(buffer)->commands));
}

}  // namespace lanewise::vulkan
