// Runs the program's callbacks away from the threads that run commands.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace lanewise::opencl {

// Runs the program's callbacks on threads of their own. A callback may wait for a lock that the program holds during a
// call of the API, so neither the scheduler nor that call may run the callback or wait for it.
//
// Callbacks run one at a time and in order. But a slow callback may be waiting for a later one, so once it has run for
// kStuckAfter, another thread goes on with the rest.
class CallbackThreads {
 public:
  void post(std::function<void()> callback);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kStuckAfter{20};

  void add_thread();
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::deque<std::function<void()>> waiting_;
  Clock::time_point next_start_;  // If the latest callback is still running at this time, it counts as stuck.
  uint64_t started_ = 0;
  uint32_t idle_threads_ = 0;
};

CallbackThreads& callback_threads();

// While one of these exists, its thread does not destroy any object that has destructor callbacks, but leaves that to
// the callback threads.
class DeferDestruction {
 public:
  DeferDestruction();
  DeferDestruction(const DeferDestruction&) = delete;
  DeferDestruction& operator=(const DeferDestruction&) = delete;
  ~DeferDestruction();

  static bool is_active();
};

}  // namespace lanewise::opencl
