#include "driver/opencl/commands/scheduler.h"

#include <chrono>

#include "driver/opencl/commands/checking.h"
#include "engine/thread_pool.h"
#include "tools/command_watcher.h"

namespace lanewise::opencl {
namespace {

// This is long enough for a small command to finish. A longer spin would take a processor away from a large one.
constexpr std::chrono::microseconds kSpinTime{20};

cl_ulong time_for(const Queue& queue) { return queue.is_profiled() ? device_timestamp() : 0; }

// A barrier has nothing left to do by the time it runs, since the scheduler has already ordered the commands around it.
void execute(const Work& work) {
  const Settings& settings = the_device().settings;
  const auto watch_and_run = [&]<class Kind>(const Kind& command) {
    if constexpr (!std::is_same_v<Kind, MapCommand>) {
      if (CommandWatcher* watcher = command_watcher_for(settings)) watcher->will_run(command);
    }
    if constexpr (std::is_same_v<Kind, DispatchCommand>) {
      run_command(command, settings.threads);
    } else if constexpr (requires { run_command(command); }) {
      run_command(command);
    }
  };
  std::visit(watch_and_run, work.command);
}

void execute(const Event& command, const Work& work) {
  if (command.order) {
    run_checked(command, work, [&] { execute(work); });
  } else {
    execute(work);
  }
}

void make_wait(Event& command, Event& earlier) {
  if (earlier.has_ended()) {
    command.has_failed_dependency |= earlier.status < 0;
  } else {
    earlier.dependents.push_back(&command);
    ++command.awaited;
  }
}

void post(const Ref<Event>& event, const Event::Callback& callback) {
  const cl_int status = event->status < 0 ? event->status.load() : callback.status;
  callback_threads().post([=] {
    if (status <= CL_COMPLETE) note_wait(*event);
    callback.function(event->handle(), status, callback.data);
  });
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
  note_enqueued(*command, wait_list);
  command->self_until_ended = command;
  for (const Ref<Event>& earlier : wait_list) make_wait(*command, *earlier);
  if (queue.barrier != nullptr) make_wait(*command, *queue.barrier);
  if (command->follows_all(wait_list.size())) {
    for (Event* earlier : std::exchange(queue.unordered, {})) make_wait(*command, *earlier);
  }
  if (command->precedes_all()) {
    queue.barrier = command.get();
  } else {
    queue.unordered.insert(command.get());
  }
  if (command->awaited != 0) return;
  ready_.push_back(command.get());
  if (!caller_waits) wake_server();
}

void Scheduler::wait(const Event& event) {
  Lock lock(mutex_);
  while (!event.has_ended()) {
    const auto found = std::ranges::find(ready_, event.queue, &Event::queue);
    if (found == ready_.end()) {
      if (!ready_.empty()) for_server_.notify_one();
      await_change(lock, for_hosts_);
      continue;
    }
    Event& command = **found;
    ready_.erase(found);
    run(command, lock);
  }
  if (!ready_.empty()) wake_server();
  note_wait(event);
}

void Scheduler::finish(Queue& queue) {
  const DeferDestruction deferral;
  std::vector<Ref<Event>> last;
  {
    const Lock lock(mutex_);
    if (queue.barrier != nullptr) last.push_back(queue.barrier->self_until_ended);
    for (const Event* command : queue.unordered) last.push_back(command->self_until_ended);
  }
  for (const Ref<Event>& command : last) wait(*command);
  note_finish(queue);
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
  note_ended(*event);
  set_status(event, status);
  release_dependents(*event, lock);
  if (!ready_.empty()) wake_server();
}

void Scheduler::serve() {
  Lock lock(mutex_);
  while (true) {
    while (ready_.empty()) await_change(lock, for_server_);
    Event& command = *ready_.front();
    ready_.pop_front();
    run(command, lock);
  }
}

void Scheduler::run(Event& command, Lock& lock) {
  const DeferDestruction deferral;
  const bool is_skipped = command.has_failed_dependency;
  if (!is_skipped) set_status(command.self_until_ended, CL_RUNNING);
  lock.unlock();
  cl_int status = is_skipped ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
  command.started_at = time_for(*command.queue);
  if (!is_skipped && command.work) status = attempt([&] { execute(command, *command.work); });
  note_ended(command);
  command.ended_at = time_for(*command.queue);
  command.work.reset();
  lock.lock();
  set_status(command.self_until_ended, status);
  release_dependents(command, lock);
}

void Scheduler::release_dependents(Event& event, Lock& lock) {
  for (Event* dependent : std::exchange(event.dependents, {})) {
    dependent->has_failed_dependency |= event.status < 0;
    if (--dependent->awaited == 0) ready_.push_back(dependent);
  }
  if (event.queue) {
    if (event.queue->barrier == &event) event.queue->barrier = nullptr;
    event.queue->unordered.erase(&event);
  }
  ++changes_;
  for_hosts_.notify_all();
  // The event is released without the lock, because destroying it may take long and takes other locks.
  Ref<Event> last = std::move(event.self_until_ended);
  lock.unlock();
  last.reset();
  lock.lock();
}

void Scheduler::await_change(Lock& lock, std::condition_variable& signal) {
  const auto has_changed = [this, seen = changes_.load()] { return changes_ != seen; };
  lock.unlock();
  spin_until(has_changed, kSpinTime);
  lock.lock();
  if (!has_changed()) signal.wait(lock);
}

void Scheduler::wake_server() {
  ++changes_;
  for_server_.notify_one();
}

Scheduler& scheduler() { return one_for_each_process<Scheduler>(); }

}  // namespace lanewise::opencl
