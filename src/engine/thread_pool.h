#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace lanewise {

inline constexpr size_t kWorkerStackSize = size_t{256} << 20;  // of address space; pages come as they are touched
inline constexpr uint32_t kMaxThreads = 1024;

// How many threads this process can keep busy, given its affinity and its control group's quota.
uint32_t processor_count();

struct Job {
  // Takes work until none is left. When one call has returned, no more need to start.
  std::function<void()> work;
  uint32_t threads = 1;
  bool may_use_caller = true;
};

// Calls the job's work on up to that many threads, in the default floating-point mode, and waits for them.
// It rethrows what one of them threw.
void share_work(const Job& job);

}  // namespace lanewise
