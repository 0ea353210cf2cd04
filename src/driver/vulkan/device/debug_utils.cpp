// The loader implements VK_EXT_debug_utils itself, so the driver does not list that extension. But the loader passes
// these commands on, and tools use the names and labels in their messages.

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/commands/execution.h"
#include "driver/vulkan/pipeline/pipeline.h"
#include "driver/vulkan/pipeline/shader_stage.h"
#include "driver/vulkan/resources/memory.h"
#include "tools/hazards/vulkan_checker.h"

namespace lanewise::vulkan {
namespace {

void submit_label(Queue& queue, Command label) {
  if (queue.device.hazards) queue.submit([&queue, label = std::move(label)] { execute({&label, 1}, queue); });
}

}  // namespace

VkResult SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT* info) {
  const char* name = info->pObjectName != nullptr ? info->pObjectName : "";
  if (info->objectType == VK_OBJECT_TYPE_DEVICE_MEMORY)
    unwrap(reinterpret_cast<VkDeviceMemory>(info->objectHandle))->allocation.rename(name);
  if (info->objectType == VK_OBJECT_TYPE_BUFFER)
    unwrap(reinterpret_cast<VkBuffer>(info->objectHandle))->allocation.rename(name);
  if (unwrap(device)->hazards &&
      (info->objectType == VK_OBJECT_TYPE_BUFFER || info->objectType == VK_OBJECT_TYPE_IMAGE))
    unwrap(device)->hazards->rename(reinterpret_cast<const void*>(info->objectHandle), name);
  if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE)
    unwrap(reinterpret_cast<VkShaderModule>(info->objectHandle))->name->set(name);
  if (info->objectType == VK_OBJECT_TYPE_PIPELINE)
    unwrap(reinterpret_cast<VkPipeline>(info->objectHandle))->name->set(name);
  return VK_SUCCESS;
}

void CmdBeginDebugUtilsLabelEXT(VkCommandBuffer buffer, const VkDebugUtilsLabelEXT* label) {
  record(buffer, BeginLabelCommand{label->pLabelName});
}

void CmdEndDebugUtilsLabelEXT(VkCommandBuffer buffer) { record(buffer, EndLabelCommand{}); }

void QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT* label) {
  submit_label(*unwrap(queue), BeginLabelCommand{label->pLabelName});
}

void QueueEndDebugUtilsLabelEXT(VkQueue queue) { submit_label(*unwrap(queue), EndLabelCommand{}); }

// These do nothing, because no tool uses tags or inserted labels.
VkResult SetDebugUtilsObjectTagEXT(VkDevice, const VkDebugUtilsObjectTagInfoEXT*) { return VK_SUCCESS; }
void CmdInsertDebugUtilsLabelEXT(VkCommandBuffer, const VkDebugUtilsLabelEXT*) {}
void QueueInsertDebugUtilsLabelEXT(VkQueue, const VkDebugUtilsLabelEXT*) {}

}  // namespace lanewise::vulkan
