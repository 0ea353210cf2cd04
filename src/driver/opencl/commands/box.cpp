#include "driver/opencl/commands/box.h"

namespace lanewise::opencl {
namespace {

// Returns count * pitch + rest, and fails with CL_INVALID_VALUE if that overflows.
size_t multiply_add(size_t count, size_t pitch, size_t rest) {
  require(count == 0 || pitch <= (SIZE_MAX - rest) / count, CL_INVALID_VALUE);
  return (count * pitch) + rest;
}

// Fills in the default pitches, and moves the start to the origin. It fails if the box ends past the available bytes.
Box fit(Box box, const Triple& origin, size_t available) {
  const auto [bytes, rows, slices] = box.extent;
  require(rows != 0 && slices != 0, CL_INVALID_VALUE);
  if (box.row_pitch == 0) box.row_pitch = bytes;
  const size_t slice = multiply_add(rows, box.row_pitch, 0);
  if (box.slice_pitch == 0) box.slice_pitch = slice;
  require(box.row_pitch >= bytes && box.slice_pitch >= slice, CL_INVALID_VALUE);
  const size_t first = multiply_add(origin[2], box.slice_pitch, multiply_add(origin[1], box.row_pitch, origin[0]));
  const size_t last_row = multiply_add(slices - 1, box.slice_pitch, multiply_add(rows - 1, box.row_pitch, first));
  require(multiply_add(1, bytes, last_row) <= available, CL_INVALID_VALUE);
  box.start += first;
  return box;
}

bool overlap(const Box& one, const Box& other) {
  const auto root = [](const Memory* memory) {
    while (memory->parent) memory = memory->parent.get();
    return memory;
  };
  if (root(one.owner.get()) != root(other.owner.get())) return false;
  // The rows of each box are in order of address, so one pass over both finds any two that overlap.
  const auto row_at = [](const Box& box, size_t i) { return box.row(i % box.extent[1], i / box.extent[1]).data(); };
  for (size_t i = 0, j = 0; i < one.row_count() && j < other.row_count();) {
    if (row_at(one, i) + one.extent[0] <= row_at(other, j)) {
      ++i;
    } else if (row_at(other, j) + other.extent[0] <= row_at(one, i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace

Box Box::on_host(const void* base, const Triple& origin, const Triple& extent, size_t row_pitch, size_t slice_pitch) {
  require(base != nullptr, CL_INVALID_VALUE);
  return fit({{static_cast<std::byte*>(const_cast<void*>(base)), extent, row_pitch, slice_pitch}}, origin, PTRDIFF_MAX);
}

Box Box::in(Ref<Memory> memory, const Triple& origin, const Triple& extent, size_t row_pitch, size_t slice_pitch) {
  const Memory& owner = *memory;
  return fit({{owner.address, extent, row_pitch, slice_pitch}, std::move(memory)}, origin, owner.size);
}

Triple triple_of(const size_t* values) {
  require(values != nullptr, CL_INVALID_VALUE);
  return {values[0], values[1], values[2]};
}

void submit_copy(const Submission& submission, cl_command_type type, const Box& from, const Box& to) {
  require(!overlap(from, to), CL_MEM_COPY_OVERLAP);
  submission.submit(type, Work{CopyCommand{from, to}, {from.owner, to.owner}});
}

void submit_transfer(const Submission& submission, cl_command_type type, const Box& device, const Box& host,
                     cl_bool blocks) {
  const bool reads =
      type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT || type == CL_COMMAND_READ_IMAGE;
  device.owner->require_host_access(reads ? CL_MAP_READ : CL_MAP_WRITE);
  submission.submit(type, Work{reads ? CopyCommand{device, host} : CopyCommand{host, device}, {device.owner}}, blocks);
}

void submit_fill(const Submission& submission, cl_command_type type, const Box& box,
                 std::span<const std::byte> pattern) {
  submission.submit(type, Work{FillCommand{box, {pattern.begin(), pattern.end()}}, {box.owner}});
}

void* submit_map(const Submission& submission, cl_command_type type, const Box& box, cl_map_flags flags,
                 cl_bool blocks) {
  require(flags <= CL_MAP_WRITE_INVALIDATE_REGION && box.extent[0] != 0, CL_INVALID_VALUE);
  box.owner->require_host_access(flags);
  const MapCommand map{
      .box = box, .writes = flags != CL_MAP_READ, .discards_contents = flags == CL_MAP_WRITE_INVALIDATE_REGION};
  submission.submit(type, Work{map, {box.owner}}, blocks);
  const std::scoped_lock lock(box.owner->mutex);
  box.owner->mappings.emplace(box.start, map);
  return box.start;
}

}  // namespace lanewise::opencl
