// Defines fences and semaphores. The device's mutex guards their state.
#pragma once

#include <atomic>

#include "driver/vulkan/common.h"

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

  Semaphore* semaphore;
  uint64_t value;
};

}  // namespace lanewise::vulkan
