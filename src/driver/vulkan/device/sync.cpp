// Implements fences and semaphores, and the waiting on which they rest.

#include "driver/vulkan/device/sync.h"

#include "driver/vulkan/device/device.h"
#include "tools/hazards/vulkan_checker.h"

namespace lanewise::vulkan {
namespace {

// The check for hazards ignores a wait for a point that has not been signalled.
VkResult wait_for_several(VkDevice device, uint32_t count, bool needs_all, uint64_t timeout,
                          const std::predicate<uint32_t> auto& is_ready,
                          const std::invocable<uint32_t> auto& point_at) {
  const auto indices = std::views::iota(0U, count);
  const VkResult result = unwrap(device)->wait_for(
      [&] { return needs_all ? std::ranges::all_of(indices, is_ready) : std::ranges::any_of(indices, is_ready); },
      timeout);
  for (uint32_t i = 0; result == VK_SUCCESS && i < count; ++i) note_wait(*unwrap(device), point_at(i));
  return result;
}

}  // namespace

SemaphorePoint SemaphorePoint::for_wait(VkSemaphore handle, uint64_t timeline_value) {
  Semaphore* semaphore = unwrap(handle);
  return {semaphore, semaphore->is_timeline ? timeline_value : ++semaphore->binary_waits};
}

SemaphorePoint SemaphorePoint::for_signal(VkSemaphore handle, uint64_t timeline_value) {
  Semaphore* semaphore = unwrap(handle);
  return {semaphore, semaphore->is_timeline ? timeline_value : semaphore->binary_waits + 1};
}

void note_wait(const Device& device, const hazards::SyncPoint& point) {
  if (device.hazards) device.hazards->wait_on_host(point);
}

void note_signal(const Device& device, const hazards::SyncPoint& point) {
  if (device.hazards) device.hazards->signal_from_host(point);
}

void note_destruction(const Device& device, std::span<const std::byte> objects) {
  if (device.hazards) device.hazards->forget_objects(objects);
}

bool Device::needs_host() const {
  return std::ranges::all_of(queues, [](const Queue& queue) { return queue.is_idle() || queue.is_blocked(); });
}

void Device::update(const std::function<void()>& change) {
  const std::scoped_lock lock(mutex);
  change();
  changed.notify_all();
}

VkResult Device::wait_for(const std::function<bool()>& condition, uint64_t nanoseconds) {
  constexpr uint64_t kForever = uint64_t{1} << 62;  // A longer wait would overflow the clock.
  const auto is_over = [&] { return is_lost || condition(); };
  std::unique_lock lock(mutex);
  if (!changed.wait_for(lock, std::chrono::nanoseconds(std::min(nanoseconds, kForever)), is_over)) return VK_TIMEOUT;
  return is_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult CreateFence(VkDevice, const VkFenceCreateInfo* info, const VkAllocationCallbacks*, VkFence* out) {
  return publish(std::make_unique<Fence>((info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0), out);
}

void DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks*) { destroy_sync_object(device, fence); }

VkResult ResetFences(VkDevice device, uint32_t count, const VkFence* fences) {
  unwrap(device)->update([&] {
    for (VkFence fence : std::span(fences, count)) unwrap(fence)->is_signaled = false;
  });
  return VK_SUCCESS;
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 needs_all, uint64_t timeout) {
  return wait_for_several(
      device, count, needs_all != VK_FALSE, timeout, [&](uint32_t i) { return unwrap(fences[i])->is_signaled; },
      [&](uint32_t i) { return hazards::SyncPoint{fences[i]}; });
}

VkResult GetFenceStatus(VkDevice device, VkFence fence) {
  const VkResult result = WaitForFences(device, 1, &fence, VK_TRUE, 0);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks*,
                         VkSemaphore* out) {
  const auto* type = find_next<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  const bool is_timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  auto semaphore = std::make_unique<Semaphore>(is_timeline, is_timeline ? type->initialValue : 0);
  note_signal(*unwrap(device), {semaphore.get(), semaphore->value});
  return publish(std::move(semaphore), out);
}

void DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks*) {
  destroy_sync_object(device, semaphore);
}

VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  {
    const std::scoped_lock lock(unwrap(device)->mutex);
    *value = unwrap(semaphore)->value;
  }
  note_wait(*unwrap(device), {semaphore, *value});
  return unwrap(device)->is_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  note_signal(*unwrap(device), {info->semaphore, info->value});
  unwrap(device)->update([&] { unwrap(info->semaphore)->value = info->value; });
  return VK_SUCCESS;
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  return wait_for_several(
      device, info->semaphoreCount, (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0, timeout,
      [&](uint32_t i) { return unwrap(info->pSemaphores[i])->value >= info->pValues[i]; },
      [&](uint32_t i) { return hazards::SyncPoint{info->pSemaphores[i], info->pValues[i]}; });
}

}  // namespace lanewise::vulkan
