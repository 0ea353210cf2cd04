#pragma once

#include "driver/vulkan/common.h"

namespace lanewise::vulkan {

// The device's mutex guards these.
struct Fence {
  bool is_signaled = false;
};

struct Semaphore {
  bool is_timeline = false;
  uint64_t value = 0;  // of a binary one: 0 or 1
};

}  // namespace lanewise::vulkan
