#pragma once

#include <atomic>
#include <thread>

#include "abi/arguments.h"

namespace lanewise::sanitizer {

// The clock that loops watch ticks this many times within the time limit.
inline constexpr uint32_t kTicksInLimit = 4;

// Counts ticks on a thread of its own while a dispatch runs, to enforce the time limit. The shader's loops read the
// count and give up when it runs out. If none does, the dispatch is stopped between two workgroups.
class Watchdog {
 public:
  explicit Watchdog(double limit);

  bool has_run_out() const { return ticks_ >= kTicksInLimit; }
  Descriptor descriptor() { return descriptor_of(ticks_); }

 private:
  std::atomic<uint32_t> ticks_ = 0;
  std::jthread thread_;
};

}  // namespace lanewise::sanitizer
