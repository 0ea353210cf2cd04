// Every transfer is a copy between two boxes, or a fill of one. These functions check the boxes and submit the command.
#pragma once

#include "driver/opencl/resources/memory.h"

namespace lanewise::opencl {

// Holds a box of bytes together with the buffer or image in which it lies.
struct Box : ByteBox {
  Ref<Memory> owner;  // This is null if the box is in the host's memory.

  // A pitch of 0 means that there are no gaps. These fail if a pitch is too small or the box does not fit.
  static Box on_host(const void* base, const Triple& origin, const Triple& extent, size_t row_pitch = 0,
                     size_t slice_pitch = 0);
  static Box in(Ref<Memory> memory, const Triple& origin, const Triple& extent, size_t row_pitch = 0,
                size_t slice_pitch = 0);
};

Triple triple_of(const size_t* values);

// This copies within the device's memory, and fails if the two boxes overlap.
void submit_copy(const Submission& submission, cl_command_type type, const Box& from, const Box& to);
void submit_fill(const Submission& submission, cl_command_type type, const Box& box,
                 std::span<const std::byte> pattern);

// These two fail if the memory's flags forbid the host's access. For submit_transfer(), `type` says whether the host
// reads or writes.
void submit_transfer(const Submission& submission, cl_command_type type, const Box& device, const Box& host,
                     cl_bool blocks);
void* submit_map(const Submission& submission, cl_command_type type, const Box& box, cl_map_flags flags,
                 cl_bool blocks);

}  // namespace lanewise::opencl
