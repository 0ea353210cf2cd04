#include "driver/opencl/commands/callbacks.h"

#include <system_error>

#include "engine/thread_pool.h"

namespace lanewise::opencl {
namespace {

thread_local uint32_t deferrals = 0;

}  // namespace

void CallbackThreads::post(std::function<void()> callback) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(callback));
  if (idle_threads_ == 0) add_thread();
  has_work_.notify_one();
}

// If no thread can be started, the callbacks wait for an existing thread or for the next attempt to start one.
void CallbackThreads::add_thread() {
  try {
    start_thread([this] { serve(); });
    ++idle_threads_;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
  }
}

void CallbackThreads::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return !waiting_.empty(); });
    if (const Clock::time_point start = next_start_; Clock::now() < start) {
      has_work_.wait_until(lock, start);
      continue;
    }
    std::function<void()> callback = std::move(waiting_.front());
    waiting_.pop_front();
    next_start_ = Clock::now() + kStuckAfter;
    const uint64_t number = ++started_;
    --idle_threads_;
    // Another thread must be ready to run the rest in case this callback gets stuck.
    if (!waiting_.empty()) {
      if (idle_threads_ == 0) add_thread();
      has_work_.notify_one();
    }
    lock.unlock();
    callback();
    callback = nullptr;
    lock.lock();
    ++idle_threads_;
    if (number == started_) next_start_ = {};
  }
}

CallbackThreads& callback_threads() { return one_for_each_process<CallbackThreads>(); }

DeferDestruction::DeferDestruction() { ++deferrals; }
DeferDestruction::~DeferDestruction() { --deferrals; }
bool DeferDestruction::is_active() { return deferrals != 0; }

}  // namespace lanewise::opencl
