#pragma once

#include <emmintrin.h>
#include <pthread.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace lanewise {

inline constexpr size_t kWorkerStackSize = size_t{256} << 20;  // of address space; pages come as they are touched
inline constexpr uint32_t kMaxThreads = 1024;

// How many threads this process can keep busy, given its affinity and its control group's quota.
uint32_t processor_count();

// It has a worker's stack, gets none of the host's signals, and is never joined.
void start_thread(std::function<void()> body);
bool has_workers_stack();
// The pool's threads count from 1. Any other is 0.
uint32_t worker_number();

void spin_until(const std::predicate auto& is_ready, std::chrono::microseconds at_most) {
  const auto deadline = std::chrono::steady_clock::now() + at_most;
  while (!is_ready() && std::chrono::steady_clock::now() < deadline) _mm_pause();
}

// For an object whose threads never end, so it is never destroyed. The child of a fork has none of them, and gets a new
// object.
template <class T>
T& one_for_each_process() {
  static T* const kObject = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&one_for_each_process<T>()) T; });
    return new T;
  }();
  return *kObject;
}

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
