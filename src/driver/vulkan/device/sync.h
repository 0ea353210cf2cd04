// Defines fences and semaphores. The device's mutex guards their state.
#pragma once

#include <atomic>

#include "driver/vulkan/common.h"
#include "tools/hazards/sync_point.h"

namespace lanewise::vulkan {

struct Fence {
  bool is_signaled = false;
};

// A binary semaphore is treated as a timeline. The nth wait that is submitted for it waits for the value n.
struct Semaphore {
  bool is_timeline = false;
  uint64_t value = 0;
  std::atomic<uint64_t> binary_waits = 0;  // This counts the waits that have been submitted.
};

// Names a value of a semaphore that a queue waits for or signals.
struct SemaphorePoint {
  // These return the point that a newly submitted wait or signal refers to. They ignore `timeline_value` if the
  // semaphore is binary.
  static SemaphorePoint for_wait(VkSemaphore handle, uint64_t timeline_value = 0);
  static SemaphorePoint for_signal(VkSemaphore handle, uint64_t timeline_value = 0);

  // The caller of these two must hold the device's mutex.
  bool is_reached() const { return semaphore->value >= value; }
  void signal() const { semaphore->value = std::max(semaphore->value, value); }

  // A binary semaphore has only one signal at a time, so the check for hazards needs no value for it.
  hazards::SyncPoint sync_point() const { return {semaphore, semaphore->is_timeline ? value : 0}; }

  Semaphore* semaphore;
  uint64_t value;
  VkPipelineStageFlags2 stages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;  // Only the check for hazards reads these.
};

// Tells the check for hazards, if it is on, that the host has seen this happen.
void note_wait(const Device& device, const hazards::SyncPoint& point);
// Tells it that the host has signalled this.
void note_signal(const Device& device, const hazards::SyncPoint& point);
// Tells it that the fences, semaphores, events or queries in these bytes are being destroyed.
void note_destruction(const Device& device, std::span<const std::byte> objects);

template <class Handle>
void destroy_sync_object(VkDevice device, Handle handle) {
  if (handle != nullptr) note_destruction(*unwrap(device), std::as_bytes(std::span(unwrap(handle), 1)));
  destroy(handle);
}

}  // namespace lanewise::vulkan
