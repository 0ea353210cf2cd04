#include "driver/opencl/commands/scheduler.h"

#include <chrono>

#include "engine/thread_pool.h"

namespace lanewise::opencl {
namespace {

// Long enough for a small command. A large one needs the processor that a spinning thread would hold.
constexpr std::chrono::microseconds kSpinTime{20};

cl_ulong time_for(const Queue& queue) {
  if (!queue.is_profiled()) return 0;
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void make_wait(Event& command, Event& earlier) {
  if (earlier.is_settled()) {
    command.is_doomed |= earlier.status < 0;
  } else {
    earlier.dependents.push_back(&command);
    ++command.awaited;
  }
}

void post(const Ref<Event>& event, const Event::Callback& callback) {
  const cl_int status = event->status < 0 ? event->status.load() : callback.status;
  callback_threads().post([=] { callback.function(event->handle(), status, callback.data); });
}

void set_status(const Ref<Event>& event, cl_int status) {
  event->status = status;
  for (const Event::Callback& callback : std::exchange(event->callbacks, {})) {
    if (callback.status >= status) {
      post(event, callback);
    } else {
      event->callbacks.push_back(callback);
    }
  }
}

}  // namespace

void Scheduler::submit(const Ref<Event>& command, std::span<const Ref<Event>> wait_list, bool caller_waits) {
  Queue& queue = *command->queue;
  command->queued_at = time_for(queue);
  const Lock lock(mutex_);
  if (!has_server_) start_thread([this] { serve(); });
  has_server_ = true;
  command->while_unsettled = command;
  for (const Ref<Event>& earlier : wait_list) make_wait(*command, *earlier);
  if (queue.barrier != nullptr) make_wait(*command, *queue.barrier);
  const bool is_barrier = command->type == CL_COMMAND_BARRIER;
  if (wait_list.empty() && (is_barrier || command->type == CL_COMMAND_MARKER)) {
    for (Event* earlier : std::exchange(queue.open, {})) make_wait(*command, *earlier);
  }
  if (is_barrier || (queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {
    queue.barrier = command.get();
  } else {
    queue.open.insert(command.get());
  }
  if (command->awaited != 0) return;
  ready_.push_back(command.get());
  if (!caller_waits) wake_server();
}

void Scheduler::wait(const Event& event) {
  Lock lock(mutex_);
  while (!event.is_settled()) {
    const auto found = std::ranges::find(ready_, event.queue, &Event::queue);
    if (found == ready_.end()) {
      if (!ready_.empty()) for_server_.notify_one();
      await_news(lock, for_hosts_);
      continue;
    }
    Event& command = **found;
    ready_.erase(found);
    run(command, lock);
  }
  if (!ready_.empty()) wake_server();
}

void Scheduler::finish(const Queue& queue) {
  const DeferDestruction deferral;
  std::vector<Ref<Event>> last;
  {
    const Lock lock(mutex_);
    if (queue.barrier != nullptr) last.push_back(queue.barrier->while_unsettled);
    for (const Event* command : queue.open) last.push_back(command->while_unsettled);
  }
  for (const Ref<Event>& command : last) wait(*command);
}

void Scheduler::add_callback(const Ref<Event>& event, const Event::Callback& callback) {
  const Lock lock(mutex_);
  if (event->status > callback.status) {
    event->callbacks.push_back(callback);
  } else {
    post(event, callback);
  }
}

void Scheduler::end_user_event(const Ref<Event>& event, cl_int status) {
  Lock lock(mutex_);
  require(event->status == CL_SUBMITTED, CL_INVALID_OPERATION);
  set_status(event, status);
  settle(*event, lock);
  if (!ready_.empty()) wake_server();
}

void Scheduler::serve() {
  Lock lock(mutex_);
  while (true) {
    while (ready_.empty()) await_news(lock, for_server_);
    Event& command = *ready_.front();
    ready_.pop_front();
    run(command, lock);
  }
}

void Scheduler::run(Event& command, Lock& lock) {
  const DeferDestruction deferral;
  const bool is_doomed = command.is_doomed;
  if (!is_doomed) set_status(command.while_unsettled, CL_RUNNING);
  lock.unlock();
  cl_int status = is_doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
  command.started_at = time_for(*command.queue);
  if (!is_doomed && command.work) status = attempt(command.work);
  command.ended_at = time_for(*command.queue);
  command.work = {};
  lock.lock();
  set_status(command.while_unsettled, status);
  settle(command, lock);
}

void Scheduler::settle(Event& event, Lock& lock) {
  for (Event* dependent : std::exchange(event.dependents, {})) {
    dependent->is_doomed |= event.status < 0;
    if (--dependent->awaited == 0) ready_.push_back(dependent);
  }
  if (event.queue) {
    if (event.queue->barrier == &event) event.queue->barrier = nullptr;
    event.queue->open.erase(&event);
  }
  ++changes_;
  for_hosts_.notify_all();
  // Destroying it may take long, and takes other locks.
  Ref<Event> last = std::move(event.while_unsettled);
  lock.unlock();
  last.reset();
  lock.lock();
}

void Scheduler::await_news(Lock& lock, std::condition_variable& signal) {
  const auto has_news = [this, seen = changes_.load()] { return changes_ != seen; };
  lock.unlock();
  spin_until(has_news, kSpinTime);
  lock.lock();
  if (!has_news()) signal.wait(lock);
}

void Scheduler::wake_server() {
  ++changes_;
  for_server_.notify_one();
}

Scheduler& scheduler() { return one_for_each_process<Scheduler>(); }

}  // namespace lanewise::opencl
