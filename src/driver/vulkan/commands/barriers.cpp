// Records pipeline barriers and the commands on events. The calls of Vulkan 1.0 and those of synchronization2 give the
// same commands.

#include "driver/vulkan/commands/command_buffer.h"
#include "driver/vulkan/device/sync.h"
#include "driver/vulkan/resources/memory.h"

namespace lanewise::vulkan {

struct Event {
  std::atomic<bool> is_set = false;
};

namespace {

using Barriers = std::vector<Barrier>;

// When one queue family hands an image to the other, both record the transition, but it happens only once.
bool acquires_from_other_queue(VkCommandBuffer buffer, const auto& given) {
  return given.dstQueueFamilyIndex == unwrap(buffer)->family &&
         given.srcQueueFamilyIndex != given.dstQueueFamilyIndex &&
         given.srcQueueFamilyIndex < VK_QUEUE_FAMILY_FOREIGN_EXT;
}

// Adds a barrier for each range of memory that one of Vulkan's barrier structures covers, in either version.
template <class Given>
void add_barriers(VkCommandBuffer buffer, Barriers& barriers, const Given& given, uint64_t stages_before,
                  uint64_t stages_after) {
  Barrier barrier{{stages_before, given.srcAccessMask}, {stages_after, given.dstAccessMask}};
  if constexpr (requires { given.image; }) {
    barrier.changes_layout = given.oldLayout != given.newLayout && !acquires_from_other_queue(buffer, given);
    barrier.discards_contents = barrier.changes_layout && given.oldLayout == VK_IMAGE_LAYOUT_UNDEFINED;
    for (const std::span<std::byte> bytes : unwrap(given.image)->bytes_of(given.subresourceRange))
      barriers.emplace_back(barrier).range = bytes;
  } else {
    if constexpr (requires { given.buffer; }) barrier.range = unwrap(given.buffer)->bytes(given.offset, given.size);
    barriers.push_back(barrier);
  }
}

Barriers barriers_of(VkCommandBuffer buffer, const VkDependencyInfo& info) {
  Barriers barriers;
  const auto add_all = [&](const auto* first, uint32_t count) {
    for (const auto& given : std::span(first, count))
      add_barriers(buffer, barriers, given, given.srcStageMask, given.dstStageMask);
  };
  add_all(info.pMemoryBarriers, info.memoryBarrierCount);
  add_all(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount);
  add_all(info.pImageMemoryBarriers, info.imageMemoryBarrierCount);
  return barriers;
}

// In Vulkan 1.0, all barriers of a call share the stages `before` and `after`. A call with no barriers still makes
// `after` wait for `before`, so it gets one Barrier with no accesses.
Barriers barriers_of(VkCommandBuffer buffer, VkPipelineStageFlags before, VkPipelineStageFlags after,
                     std::span<const VkMemoryBarrier> global, std::span<const VkBufferMemoryBarrier> buffers,
                     std::span<const VkImageMemoryBarrier> images) {
  Barriers barriers;
  for (const auto& given : global) add_barriers(buffer, barriers, given, before, after);
  for (const auto& given : buffers) add_barriers(buffer, barriers, given, before, after);
  for (const auto& given : images) add_barriers(buffer, barriers, given, before, after);
  if (barriers.empty()) barriers.push_back({{before}, {after}});
  return barriers;
}

VkResult set_from_host(VkDevice device, VkEvent event, bool value) {
  if (unwrap(event)->is_set != value) note_signal(*unwrap(device), {&unwrap(event)->is_set});
  unwrap(device)->update([&] { unwrap(event)->is_set = value; });
  return VK_SUCCESS;
}

}  // namespace

void CmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags before, VkPipelineStageFlags after,
                        VkDependencyFlags, uint32_t global_count, const VkMemoryBarrier* global, uint32_t buffer_count,
                        const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                        const VkImageMemoryBarrier* images) {
  record(buffer, BarrierCommand{barriers_of(buffer, before, after, {global, global_count}, {buffers, buffer_count},
                                            {images, image_count})});
}

void CmdPipelineBarrier2(VkCommandBuffer buffer, const VkDependencyInfo* info) {
  record(buffer, BarrierCommand{barriers_of(buffer, *info)});
}

VkResult CreateEvent(VkDevice, const VkEventCreateInfo*, const VkAllocationCallbacks*, VkEvent* out) {
  return publish(std::make_unique<Event>(), out);
}
void DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks*) { destroy_sync_object(device, event); }

VkResult GetEventStatus(VkDevice device, VkEvent event) {
  const bool is_set = unwrap(event)->is_set;
  note_wait(*unwrap(device), {&unwrap(event)->is_set});
  return is_set ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult SetEvent(VkDevice device, VkEvent event) { return set_from_host(device, event, true); }
VkResult ResetEvent(VkDevice device, VkEvent event) { return set_from_host(device, event, false); }

void CmdSetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags stages) {
  record(buffer, SetEventCommand{&unwrap(event)->is_set, true, {Barrier{.before = {stages}}}});
}

void CmdSetEvent2(VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo* info) {
  record(buffer, SetEventCommand{&unwrap(event)->is_set, true, barriers_of(buffer, *info)});
}

void CmdResetEvent2(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags2 stages) {
  record(buffer, SetEventCommand{&unwrap(event)->is_set, false, {Barrier{.before = {stages}}}});
}

void CmdResetEvent(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags stages) {
  CmdResetEvent2(buffer, event, stages);
}

void CmdWaitEvents(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, VkPipelineStageFlags before,
                   VkPipelineStageFlags after, uint32_t global_count, const VkMemoryBarrier* global,
                   uint32_t buffer_count, const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                   const VkImageMemoryBarrier* images) {
  WaitEventCommand wait{.barriers = barriers_of(buffer, before, after, {global, global_count}, {buffers, buffer_count},
                                                {images, image_count})};
  for (VkEvent event : std::span(events, count)) wait.events.push_back(&unwrap(event)->is_set);
  record(buffer, std::move(wait));
}

void CmdWaitEvents2(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, const VkDependencyInfo* infos) {
  for (uint32_t i = 0; i < count; ++i)
    record(buffer, WaitEventCommand{{&unwrap(events[i])->is_set}, barriers_of(buffer, infos[i])});
}

}  // namespace lanewise::vulkan
