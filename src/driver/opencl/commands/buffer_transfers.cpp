// Enqueues the commands that read, write, copy, fill and map buffers.

#include <bit>

#include "driver/opencl/commands/box.h"

namespace lanewise::opencl {
namespace {

Box range_of(const Submission& submission, cl_mem buffer, size_t offset, size_t size) {
  return Box::in(find_buffer(submission, buffer), {offset}, {size, 1, 1});
}

Box checked_rectangle(Box box) {
  require(box.extent[0] != 0 && box.slice_pitch % box.row_pitch == 0, CL_INVALID_VALUE);
  return box;
}

Box rectangle_of(const Submission& submission, cl_mem handle, const size_t* origin, const size_t* region,
                 size_t row_pitch, size_t slice_pitch) {
  Ref<Memory> buffer = find_buffer(submission, handle);
  return checked_rectangle(Box::in(std::move(buffer), triple_of(origin), triple_of(region), row_pitch, slice_pitch));
}

template <cl_command_type kType, class Pointer>
void transfer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, Pointer* pointer,
              cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box device = range_of(submission, buffer, offset, size);
  const Box host = Box::on_host(pointer, {}, device.extent);
  submit_transfer(submission, kType, device, host, blocks);
}

template <cl_command_type kType, class Pointer>
void transfer_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                        const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                        size_t host_row_pitch, size_t host_slice_pitch, Pointer* pointer, cl_uint count,
                        const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box device = rectangle_of(submission, buffer, origin, region, row_pitch, slice_pitch);
  const Box host =
      checked_rectangle(Box::on_host(pointer, triple_of(host_origin), device.extent, host_row_pitch, host_slice_pitch));
  submit_transfer(submission, kType, device, host, blocks);
}

void copy_buffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t from, size_t to, size_t size,
                 cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  submit_copy(submission, CL_COMMAND_COPY_BUFFER, range_of(submission, source, from, size),
              range_of(submission, destination, to, size));
}

void copy_rectangle(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* from_origin,
                    const size_t* to_origin, const size_t* region, size_t from_row_pitch, size_t from_slice_pitch,
                    size_t to_row_pitch, size_t to_slice_pitch, cl_uint count, const cl_event* wait_list,
                    cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box from = rectangle_of(submission, source, from_origin, region, from_row_pitch, from_slice_pitch);
  const Box to = rectangle_of(submission, destination, to_origin, region, to_row_pitch, to_slice_pitch);
  require(source != destination || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch,
          CL_INVALID_VALUE);
  submit_copy(submission, CL_COMMAND_COPY_BUFFER_RECT, from, to);
}

void fill_buffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset,
                 size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Box box = range_of(submission, buffer, offset, size);
  require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16),
          CL_INVALID_VALUE);
  require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE);
  submit_fill(submission, CL_COMMAND_FILL_BUFFER, box, {static_cast<const std::byte*>(pattern), pattern_size});
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size,
                 cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  return submit_map(submission, CL_COMMAND_MAP_BUFFER, range_of(submission, buffer, offset, size), flags, blocks);
}

void unmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint count, const cl_event* wait_list,
           cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  const Ref<Memory> memory = find_memory(submission, handle);
  std::unique_lock lock(memory->mutex);
  const auto mapping = memory->mappings.extract(pointer);
  lock.unlock();
  require(!mapping.empty(), CL_INVALID_VALUE);
  mapping.mapped().unmaps = true;
  submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, Work{mapping.mapped(), {memory}});
}

void migrate(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_mem_migration_flags flags,
             cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Submission submission(queue, count, wait_list, event);
  require(object_count != 0 && flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
          CL_INVALID_VALUE);
  for (cl_mem object : list_of(objects, object_count)) find_memory(submission, object);
  submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, {});
}

}  // namespace

void add_buffer_transfers(Table& table) {
  table.clEnqueueReadBuffer = kGuarded<transfer<CL_COMMAND_READ_BUFFER, void>>;
  table.clEnqueueWriteBuffer = kGuarded<transfer<CL_COMMAND_WRITE_BUFFER, const void>>;
  table.clEnqueueReadBufferRect = kGuarded<transfer_rectangle<CL_COMMAND_READ_BUFFER_RECT, void>>;
  table.clEnqueueWriteBufferRect = kGuarded<transfer_rectangle<CL_COMMAND_WRITE_BUFFER_RECT, const void>>;
  table.clEnqueueCopyBuffer = kGuarded<copy_buffer>;
  table.clEnqueueCopyBufferRect = kGuarded<copy_rectangle>;
  table.clEnqueueFillBuffer = kGuarded<fill_buffer>;
  table.clEnqueueMapBuffer = kGuarded<map_buffer>;
  table.clEnqueueUnmapMemObject = kGuarded<unmap>;
  table.clEnqueueMigrateMemObjects = kGuarded<migrate>;
}

}  // namespace lanewise::opencl
