// Defines queues and events, and how a command is submitted to a queue.
#pragma once

#include <atomic>

#include "driver/opencl/device/context.h"
#include "runtime/barriers.h"
#include "runtime/commands.h"
#include "tools/hazards/opencl_events.h"

namespace lanewise::opencl {

struct Event;

struct Queue : Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  Ref<Context> context;
  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> properties;

  // The scheduler's mutex guards `barrier` and `unordered`. Every unfinished command of the queue is either named by
  // them or must end before one that is, so clFinish waits only for these.
  Event* barrier = nullptr;  // All later commands must wait for this one.
  // These are the commands of an out-of-order queue that no barrier or marker waits for yet.
  std::unordered_set<Event*> unordered;
  // The check for hazards keeps its own order, because it must remember commands after they have ended.
  hazards::QueueState order;

  bool is_in_order() const { return (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
  bool is_profiled() const { return (flags & CL_QUEUE_PROFILING_ENABLE) != 0; }
};

// Holds what a command does to memory, and the objects that must stay alive until it has run.
struct Work {
  std::variant<DispatchCommand, CopyCommand, FillCommand, BarrierCommand, MapCommand> command;
  std::array<Ref<const void>, 2> kept_alive;
};

// An event stands for a command in a queue, or is a user event.
struct Event : Object<Event, cl_event, CL_INVALID_EVENT> {
  // Holds a function that the program wants called once the event reaches `status`.
  struct Callback {
    cl_int status;
    void (*function)(cl_event, cl_int, void*);
    void* data;
  };

  Ref<Context> context;
  Ref<Queue> queue;
  cl_command_type type = CL_COMMAND_USER;
  std::optional<Work> work;                    // Markers and migrations have no work.
  std::shared_ptr<hazards::EventState> order;  // This is null without the sanitizer.
  std::atomic<cl_int> status = CL_SUBMITTED;
  cl_ulong queued_at = 0;
  cl_ulong started_at = 0;
  cl_ulong ended_at = 0;

  // The scheduler's mutex guards the rest.
  Ref<Event> self_until_ended;  // This keeps the event alive even if the program releases it.
  std::vector<Event*> dependents;
  std::vector<Callback> callbacks;
  size_t awaited = 0;  // This counts the events that it still waits for.
  bool has_failed_dependency = false;

  bool has_ended() const { return status <= CL_COMPLETE; }
  // These two say whether a command waits for all the earlier ones of an out-of-order queue, and whether all the later
  // ones of its queue wait for it.
  bool follows_all(size_t wait_list_size) const {
    return wait_list_size == 0 && (type == CL_COMMAND_BARRIER || type == CL_COMMAND_MARKER);
  }
  bool precedes_all() const { return type == CL_COMMAND_BARRIER || queue->is_in_order(); }
};

// Checks and holds the arguments that every clEnqueue function has.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event_out);

  const Ref<Context>& context() const { return queue_->context; }
  void submit(cl_command_type type, std::optional<Work> work, cl_bool blocks = CL_FALSE) const;

 private:
  Ref<Queue> queue_;
  std::vector<Ref<Event>> wait_list_;
  cl_event* event_out_;
};

}  // namespace lanewise::opencl
