// Implements user events, and the functions that query events and wait for them.

#include "driver/opencl/commands/checking.h"
#include "driver/opencl/commands/scheduler.h"

namespace lanewise::opencl {
namespace {

cl_event create_user_event(cl_context context) {
  const Ref<Event> event = Event::make();
  event->context = Context::find(context);
  note_user_event(*event);
  return event->publish();
}

void set_user_event_status(cl_event handle, cl_int status) {
  const Ref<Event> event = Event::find(handle);
  require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  scheduler().end_user_event(event, status);
}

void set_event_callback(cl_event handle, cl_int status, void (*function)(cl_event, cl_int, void*), void* data) {
  const Ref<Event> event = Event::find(handle);
  require(function != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
  scheduler().add_callback(event, {status, function, data});
}

void wait_for_events(cl_uint count, const cl_event* handles) {
  require(count != 0, CL_INVALID_VALUE);
  std::vector<Ref<Event>> events;
  for (cl_event handle : list_of(handles, count)) {
    events.push_back(Event::find(handle));
    require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT);
  }
  for (const Ref<Event>& event : events) scheduler().wait(*event);
  for (const Ref<Event>& event : events)
    require(event->status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

cl_int status_of(const Event& event) {
  const cl_int status = event.status;
  if (status <= CL_COMPLETE) note_wait(event);
  return status;
}

Answer event_info(cl_event handle, cl_event_info name) {
  const Ref<Event> event = Event::find(handle);
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return event->queue ? event->queue->handle() : nullptr;
    case CL_EVENT_CONTEXT: return event->context->handle();
    case CL_EVENT_COMMAND_TYPE: return event->type;
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return status_of(*event);
    case CL_EVENT_REFERENCE_COUNT: return event->references();
    default: throw Failure{CL_INVALID_VALUE};
  }
}

Answer profiling_info(cl_event handle, cl_profiling_info name) {
  const Ref<Event> event = Event::find(handle);
  require(event->queue && event->queue->is_profiled() && status_of(*event) == CL_COMPLETE,
          CL_PROFILING_INFO_NOT_AVAILABLE);
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT: return event->queued_at;
    case CL_PROFILING_COMMAND_START: return event->started_at;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return event->ended_at;
    default: throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_event_functions(Table& table) {
  table.clCreateUserEvent = kGuarded<create_user_event>;
  table.clSetUserEventStatus = kGuarded<set_user_event_status>;
  table.clSetEventCallback = kGuarded<set_event_callback>;
  table.clWaitForEvents = kGuarded<wait_for_events>;
  table.clGetEventInfo = kGuarded<event_info>;
  table.clGetEventProfilingInfo = kGuarded<profiling_info>;
}

}  // namespace lanewise::opencl
