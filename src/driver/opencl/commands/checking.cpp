#include "driver/opencl/commands/checking.h"

#include "tools/hazards/opencl_checker.h"

namespace lanewise::opencl {
namespace {

using Checker = hazards::OpenClChecker;
using enum Checker::HostSide;

// Describes a kind of command that touches memory.
struct Call {
  cl_command_type type;
  std::string_view name;
  Checker::HostSide host_side = neither;
};

constexpr auto kCalls = std::to_array<Call>({
    {CL_COMMAND_NDRANGE_KERNEL, "clEnqueueNDRangeKernel"},
    {CL_COMMAND_TASK, "clEnqueueTask"},
    {CL_COMMAND_READ_BUFFER, "clEnqueueReadBuffer", target},
    {CL_COMMAND_READ_BUFFER_RECT, "clEnqueueReadBufferRect", target},
    {CL_COMMAND_READ_IMAGE, "clEnqueueReadImage", target},
    {CL_COMMAND_WRITE_BUFFER, "clEnqueueWriteBuffer", source},
    {CL_COMMAND_WRITE_BUFFER_RECT, "clEnqueueWriteBufferRect", source},
    {CL_COMMAND_WRITE_IMAGE, "clEnqueueWriteImage", source},
    {CL_COMMAND_COPY_BUFFER, "clEnqueueCopyBuffer"},
    {CL_COMMAND_COPY_BUFFER_RECT, "clEnqueueCopyBufferRect"},
    {CL_COMMAND_COPY_IMAGE, "clEnqueueCopyImage"},
    {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "clEnqueueCopyImageToBuffer"},
    {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "clEnqueueCopyBufferToImage"},
    {CL_COMMAND_FILL_BUFFER, "clEnqueueFillBuffer"},
    {CL_COMMAND_FILL_IMAGE, "clEnqueueFillImage"},
    {CL_COMMAND_MAP_BUFFER, "clEnqueueMapBuffer"},
    {CL_COMMAND_MAP_IMAGE, "clEnqueueMapImage"},
    {CL_COMMAND_UNMAP_MEM_OBJECT, "clEnqueueUnmapMemObject"},
});

Call call_of(const Event& command) {
  const auto* found = std::ranges::find(kCalls, command.type, &Call::type);
  return found != kCalls.end() ? *found : Call{command.type};
}

Checker& checker() { return *the_device().hazards; }

}  // namespace

std::shared_ptr<Checker> make_hazard_checker(const Settings& settings) {
  return settings.sanitizer ? std::make_shared<Checker>(*settings.sanitizer) : nullptr;
}

void note_enqueued(Event& command, std::span<const Ref<Event>> wait_list) {
  if (!the_device().hazards) return;
  std::vector<Checker::Event> awaited;
  for (const Ref<Event>& event : wait_list) awaited.push_back(event->order);
  const Checker::Placement placement{command.follows_all(wait_list.size()), command.precedes_all()};
  command.order = checker().enqueue(command.queue->order, placement, std::move(awaited), call_of(command).name);
}

void note_user_event(Event& event) {
  if (the_device().hazards) event.order = Checker::make_user_event();
}

void note_ended(const Event& event) {
  if (event.order) event.queue ? checker().end(event.order) : checker().end_user_event(event.order);
}

void note_wait(const Event& event) {
  if (event.order) checker().wait_on_host(event.order);
}

void note_finish(Queue& queue) {
  if (the_device().hazards) checker().finish(queue.order);
}

void run_checked(const Event& command, const Work& work, const std::function<void()>& execute) {
  if (const auto* dispatch = std::get_if<DispatchCommand>(&work.command))
    checker().run(command.order, *dispatch, execute);
  if (const auto* copy = std::get_if<CopyCommand>(&work.command))
    checker().run(command.order, *copy, call_of(command).host_side, execute);
  if (const auto* fill = std::get_if<FillCommand>(&work.command)) checker().run(command.order, *fill, execute);
  if (const auto* map = std::get_if<MapCommand>(&work.command)) checker().run(command.order, *map);
}

}  // namespace lanewise::opencl
