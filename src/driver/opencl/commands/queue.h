#pragma once

#include <atomic>

#include "driver/opencl/device/context.h"

namespace lanewise::opencl {

struct Event;

struct Queue : Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  Ref<Context> context;
  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> properties;

  // The scheduler's. Each unfinished command is one of these, or one of these waits for it.
  Event* barrier = nullptr;  // all later commands wait for it
  std::unordered_set<Event*> open;

  bool is_profiled() const { return (flags & CL_QUEUE_PROFILING_ENABLE) != 0; }
};

// A command, or a user event.
struct Event : Object<Event, cl_event, CL_INVALID_EVENT> {
  struct Callback {
    cl_int status;
    void (*function)(cl_event, cl_int, void*);
    void* data;
  };

  Ref<Context> context;
  Ref<Queue> queue;
  cl_command_type type = CL_COMMAND_USER;
  std::function<void()> work;
  std::atomic<cl_int> status = CL_SUBMITTED;
  cl_ulong queued_at = 0;
  cl_ulong started_at = 0;
  cl_ulong ended_at = 0;

  // The scheduler's.
  Ref<Event> while_unsettled;
  std::vector<Event*> dependents;
  std::vector<Callback> callbacks;
  size_t awaited = 0;
  bool is_doomed = false;  // something that it waited for has failed

  bool is_settled() const { return status <= CL_COMPLETE; }
};

// The arguments that every clEnqueue function has, checked.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event_out);

  const Ref<Context>& context() const { return queue_->context; }
  // The work must own all that it uses.
  void submit(cl_command_type type, std::function<void()> work, cl_bool blocks = CL_FALSE) const;

 private:
  Ref<Queue> queue_;
  std::vector<Ref<Event>> wait_list_;
  cl_event* event_out_;
};

}  // namespace lanewise::opencl
