#include "driver/opencl/commands/box.h"

#include <cstring>

#include "support/fill.h"

namespace lanewise::opencl {
namespace {

size_t multiply_add(size_t count, size_t pitch, size_t rest) {
  require(count == 0 || pitch <= (SIZE_MAX - rest) / count, CL_INVALID_VALUE);
  return (count * pitch) + rest;
}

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
  // The rows of each are in order.
  for (size_t i = 0, j = 0; i < one.row_count() && j < other.row_count();) {
    if (one.row(i).data() + one.extent[0] <= other.row(j).data()) {
      ++i;
    } else if (other.row(j).data() + other.extent[0] <= one.row(i).data()) {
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
  return fit({nullptr, static_cast<std::byte*>(const_cast<void*>(base)), extent, row_pitch, slice_pitch}, origin,
             PTRDIFF_MAX);
}

Box Box::in(Ref<Memory> memory, const Triple& origin, const Triple& extent, size_t row_pitch, size_t slice_pitch) {
  const Memory& owner = *memory;
  return fit({std::move(memory), owner.address, extent, row_pitch, slice_pitch}, origin, owner.size);
}

Triple triple_of(const size_t* values) {
  require(values != nullptr, CL_INVALID_VALUE);
  return {values[0], values[1], values[2]};
}

// The host's box may be the very memory that a buffer uses.
void copy(const Box& from, const Box& to) {
  for (size_t i = 0; i < from.row_count(); ++i) std::memmove(to.row(i).data(), from.row(i).data(), from.extent[0]);
}

void submit_copy(const Submission& submission, cl_command_type type, Box from, Box to, cl_bool blocks) {
  if (!to.owner) {
    from.owner->require_host_access(CL_MAP_READ);
  } else if (!from.owner) {
    to.owner->require_host_access(CL_MAP_WRITE);
  } else {
    require(!overlap(from, to), CL_MEM_COPY_OVERLAP);
  }
  submission.submit(type, [from = std::move(from), to = std::move(to)] { copy(from, to); }, blocks);
}

void submit_fill(const Submission& submission, cl_command_type type, Box box, std::span<const std::byte> pattern) {
  submission.submit(type, [box = std::move(box), kept = std::vector(pattern.begin(), pattern.end())] {
    for (size_t i = 0; i < box.row_count(); ++i) fill_with_pattern(box.row(i), kept);
  });
}

void* submit_map(const Submission& submission, cl_command_type type, const Box& box, cl_map_flags flags,
                 cl_bool blocks) {
  require(flags <= CL_MAP_WRITE_INVALIDATE_REGION && box.extent[0] != 0, CL_INVALID_VALUE);
  box.owner->require_host_access(flags);
  submission.submit(type, {}, blocks);
  const std::scoped_lock lock(box.owner->mutex);
  box.owner->mappings.insert(box.start);
  return box.start;
}

}  // namespace lanewise::opencl
