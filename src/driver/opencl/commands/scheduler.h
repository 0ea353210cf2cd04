#pragma once

#include <condition_variable>
#include <deque>

#include "driver/opencl/commands/queue.h"

namespace lanewise::opencl {

// Runs each command once all that it waits for has ended. One thread does that for every queue, as a kernel takes all
// processors anyway. A host thread that waits for a queue runs its commands itself, which saves two wake-ups.
class Scheduler {
 public:
  void submit(const Ref<Event>& command, std::span<const Ref<Event>> wait_list, bool caller_waits);
  void wait(const Event& event);
  void finish(const Queue& queue);
  void add_callback(const Ref<Event>& event, const Event::Callback& callback);
  void end_user_event(const Ref<Event>& event, cl_int status);

 private:
  using Lock = std::unique_lock<std::mutex>;

  [[noreturn]] void serve();
  // Those that take the lock release it while they wait or work.
  void run(Event& command, Lock& lock);
  void settle(Event& event, Lock& lock);
  void await_news(Lock& lock, std::condition_variable& signal);
  void wake_server();

  std::mutex mutex_;
  std::condition_variable for_server_;
  std::condition_variable for_hosts_;
  std::deque<Event*> ready_;
  std::atomic<uint64_t> changes_ = 0;
  bool has_server_ = false;
};

Scheduler& scheduler();

}  // namespace lanewise::opencl
