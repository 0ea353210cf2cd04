#pragma once

#include <cstdint>

namespace lanewise::hazards {

// Names something that a queue or the host can signal: a semaphore, a fence, an event, a query, or a queue's idleness.
struct SyncPoint {
  const void* object;
  uint64_t value = 0;  // Only a timeline semaphore has one.
};

}  // namespace lanewise::hazards
