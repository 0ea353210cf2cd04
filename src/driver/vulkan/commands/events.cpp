#include "driver/vulkan/commands/command_buffer.h"

namespace lanewise::vulkan {

struct Event {
  std::atomic<bool> is_set = false;
};

namespace {

VkResult change(Device& device, VkEvent event, bool is_set) {
  device.update([&] { unwrap(event)->is_set = is_set; });
  return VK_SUCCESS;
}

void record_change(VkCommandBuffer buffer, VkEvent event, bool is_set) {
  record(buffer, [=](ExecutionState& state) { change(state.device, event, is_set); });
}

}  // namespace

VkResult CreateEvent(VkDevice, const VkEventCreateInfo*, const VkAllocationCallbacks*, VkEvent* out) {
  return publish(std::make_unique<Event>(), out);
}
void DestroyEvent(VkDevice, VkEvent event, const VkAllocationCallbacks*) { destroy(event); }

VkResult GetEventStatus(VkDevice, VkEvent event) { return unwrap(event)->is_set ? VK_EVENT_SET : VK_EVENT_RESET; }
VkResult SetEvent(VkDevice device, VkEvent event) { return change(*unwrap(device), event, true); }
VkResult ResetEvent(VkDevice device, VkEvent event) { return change(*unwrap(device), event, false); }

void CmdSetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags) { record_change(buffer, event, true); }
void CmdSetEvent2(VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo*) {
  record_change(buffer, event, true);
}
void CmdResetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags) { record_change(buffer, event, false); }
void CmdResetEvent2(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags2) {
  record_change(buffer, event, false);
}

void CmdWaitEvents2(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, const VkDependencyInfo*) {
  for (VkEvent event : std::span(events, count)) {
    record(buffer,
           [event](ExecutionState& state) { state.queue.block_until([&] { return unwrap(event)->is_set.load(); }); });
  }
}

void CmdWaitEvents(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, VkPipelineStageFlags,
                   VkPipelineStageFlags, uint32_t, const VkMemoryBarrier*, uint32_t, const VkBufferMemoryBarrier*,
                   uint32_t, const VkImageMemoryBarrier*) {
  CmdWaitEvents2(buffer, count, events, nullptr);
}

}  // namespace lanewise::vulkan
