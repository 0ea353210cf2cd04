#pragma once

#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "support/processor.h"

namespace lanewise {

inline constexpr size_t kWorkerStackSize = size_t{256} << 20;  // of address space; pages come as they are touched
inline constexpr uint32_t kMaxThreads = 1024;

// Returns how many threads this process can keep busy, given its affinity and its control group's quota.
uint32_t processor_count();

// Starts a thread that has a stack of kWorkerStackSize, gets none of the host's signals, and is never joined.
void start_thread(std::function<void()> body);
bool has_workers_stack();
// The pool's threads are numbered from 1. Any other thread gets 0.
uint32_t worker_number();

void spin_until(const std::predicate auto& is_ready, std::chrono::microseconds at_most) {
  const auto deadline = std::chrono::steady_clock::now() + at_most;
  while (!is_ready() && std::chrono::steady_clock::now() < deadline) relax_processor();
}

// Returns the process's only T, which is never destroyed because its threads never end. The child of a fork has none of
// those threads, so it gets a new T.
template <class T>
T& one_for_each_process() {
  static T* const kObject = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&one_for_each_process<T>()) T; });
    return new T;
  }();
  return *kObject;
}

// Describes work that up to `threads` threads do together, each by calling the same function.
struct Job {
  // Each call of this function must keep taking work until none is left. So once one call has returned, no more calls
  // need to start.
  std::function<void()> work;
  uint32_t threads = 1;
  bool may_use_caller = true;
};

// Calls the job's work on up to `job.threads` threads, in the default floating-point mode, and waits for them. If any
// call throws, one of the exceptions is rethrown.
void share_work(const Job& job);

}  // namespace lanewise
