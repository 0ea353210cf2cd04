#pragma once

#include <atomic>

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

// The device's mutex guards these.
struct Fence {
  bool is_signaled = false;
};

// A binary semaphore is a timeline too: its nth wait, in the order of submission, is for the value n.
struct Semaphore {
  bool is_timeline = false;
  uint64_t value = 0;
  std::atomic<uint64_t> binary_waits = 0;  // submitted so far
};

// A value that a queue waits for or signals. The last two functions need the device's mutex.
struct SemaphorePoint {
  // A binary semaphore ignores the value.
  static SemaphorePoint for_wait(VkSemaphore handle, uint64_t timeline_value = 0);
  static SemaphorePoint for_signal(VkSemaphore handle, uint64_t timeline_value = 0);

  bool is_reached() const { return semaphore->value >= value; }
  void signal() const { semaphore->value = std::max(semaphore->value, value); }

  Semaphore* semaphore;
  uint64_t value;
};

}  // namespace lanewise::vulkan
