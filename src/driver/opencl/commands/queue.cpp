// Creates queues, and enqueues markers and barriers.

#include "driver/opencl/commands/queue.h"

#include "driver/opencl/commands/scheduler.h"

namespace lanewise::opencl {
namespace {

Ref<Queue> make_queue(cl_context context, cl_device_id device) {
  Ref<Queue> queue = Queue::make();
  queue->context = Context::find(context);
  Device::find(device);
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags) {
  const Ref<Queue> queue = make_queue(context, device);
  require((flags & ~kQueueProperties) == 0, CL_INVALID_VALUE);
  queue->flags = flags;
  return queue->publish();
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* properties) {
  const Ref<Queue> queue = make_queue(context, device);
  bool has_size = false;
  queue->properties = read_properties(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
    require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE);
    has_size |= name == CL_QUEUE_SIZE;
    if (name == CL_QUEUE_PROPERTIES) queue->flags = value;
  });
  require((queue->flags & CL_QUEUE_ON_DEVICE) == 0, CL_INVALID_QUEUE_PROPERTIES);
  require((queue->flags & ~kQueueProperties) == 0 && !has_size, CL_INVALID_VALUE);
  return queue->publish();
}

Answer queue_info(cl_command_queue handle, cl_command_queue_info name) {
  const Ref<Queue> queue = Queue::find(handle);
  switch (name) {
    case CL_QUEUE_CONTEXT: return queue->context->handle();
    case CL_QUEUE_DEVICE: return the_device().handle();
    case CL_QUEUE_REFERENCE_COUNT: return queue->references();
    case CL_QUEUE_PROPERTIES: return queue->flags;
    case CL_QUEUE_PROPERTIES_ARRAY: return queue->properties;
    case CL_QUEUE_DEVICE_DEFAULT: return cl_command_queue{};
    case CL_QUEUE_SIZE: throw Failure{CL_INVALID_COMMAND_QUEUE};
    default: throw Failure{CL_INVALID_VALUE};
  }
}

// There is nothing to flush, because commands start as soon as they are ready.
void flush(cl_command_queue queue) { Queue::find(queue); }

void finish(cl_command_queue queue) { scheduler().finish(*Queue::find(queue)); }

void enqueue_marker_after(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
  Submission(queue, count, wait_list, event).submit(CL_COMMAND_MARKER, {});
}

// In an out-of-order queue, a barrier that has a wait list follows only those events, and not all earlier commands.
void enqueue_barrier_after(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  BarrierCommand command;
  if (count == 0 || Queue::find(queue)->is_in_order()) command.barriers = {Barrier::full()};
  submission.submit(CL_COMMAND_BARRIER, Work{std::move(command)});
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  const Submission submission(queue, 0, nullptr, event);
  require(event != nullptr, CL_INVALID_VALUE);
  submission.submit(CL_COMMAND_MARKER, {});
}

void enqueue_barrier(cl_command_queue queue) { enqueue_barrier_after(queue, 0, nullptr, nullptr); }

void enqueue_wait(cl_command_queue queue, cl_uint count, const cl_event* events) {
  Queue::find(queue);
  require(count != 0, CL_INVALID_VALUE);
  for (cl_event event : list_of(events, count)) Event::find(event);
  enqueue_barrier_after(queue, count, events, nullptr);
}

}  // namespace

Submission::Submission(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event_out)
    : queue_(Queue::find(queue)), event_out_(event_out) {
  for (cl_event handle : list_of(wait_list, count, CL_INVALID_EVENT_WAIT_LIST)) {
    wait_list_.push_back(Event::find(handle, CL_INVALID_EVENT_WAIT_LIST));
    require(wait_list_.back()->context == context(), CL_INVALID_CONTEXT);
  }
}

void Submission::submit(cl_command_type type, std::optional<Work> work, cl_bool blocks) const {
  const Ref<Event> command = Event::make();
  command->context = context();
  command->queue = queue_;
  command->type = type;
  command->work = std::move(work);
  scheduler().submit(command, wait_list_, blocks != CL_FALSE);
  if (blocks != CL_FALSE) {
    scheduler().wait(*command);
    require(command->status == CL_COMPLETE, command->status);
  }
  if (event_out_ != nullptr) *event_out_ = command->publish();
}

void add_queue_functions(Table& table) {
  table.clCreateCommandQueue = kGuarded<create_queue>;
  table.clCreateCommandQueueWithProperties = kGuarded<create_queue_with_properties>;
  table.clGetCommandQueueInfo = kGuarded<queue_info>;
  table.clFlush = kGuarded<flush>;
  table.clFinish = kGuarded<finish>;
  table.clEnqueueMarkerWithWaitList = kGuarded<enqueue_marker_after>;
  table.clEnqueueBarrierWithWaitList = kGuarded<enqueue_barrier_after>;
  table.clEnqueueMarker = kGuarded<enqueue_marker>;
  table.clEnqueueBarrier = kGuarded<enqueue_barrier>;
  table.clEnqueueWaitForEvents = kGuarded<enqueue_wait>;
}

}  // namespace lanewise::opencl
