// Decides when each command runs, and on which thread.
#pragma once

#include <condition_variable>
#include <deque>

#include "driver/opencl/commands/queue.h"

namespace lanewise::opencl {

// The scheduler runs each command once all the events that it waits for have ended. One server thread does that for
// every queue, since a kernel uses all processors anyway. A host thread that waits for a queue runs that queue's
// commands itself, which saves waking two threads.
class Scheduler {
 public:
  void submit(const Ref<Event>& command, std::span<const Ref<Event>> wait_list, bool caller_waits);
  void wait(const Event& event);
  void finish(Queue& queue);
  void add_callback(const Ref<Event>& event, const Event::Callback& callback);
  void end_user_event(const Ref<Event>& event, cl_int status);

 private:
  using Lock = std::unique_lock<std::mutex>;

  [[noreturn]] void serve();
  // The functions that are given the lock release it while they wait or work.
  void run(Event& command, Lock& lock);
  void release_dependents(Event& event, Lock& lock);
  void await_change(Lock& lock, std::condition_variable& signal);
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
