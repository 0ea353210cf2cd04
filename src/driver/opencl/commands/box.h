#pragma once

#include "driver/opencl/resources/memory.h"

namespace lanewise::opencl {

// Rows of bytes, in slices. Every transfer goes from one box to another of the same extent.
struct Box {
  Ref<Memory> owner;  // null for the host's memory
  std::byte* start = nullptr;
  Triple extent = {0, 1, 1};  // bytes, rows and slices
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  // A pitch of 0 means that the rows or slices touch. These fail if a pitch is too small, or the box does not fit.
  static Box on_host(const void* base, const Triple& origin, const Triple& extent, size_t row_pitch = 0,
                     size_t slice_pitch = 0);
  static Box in(Ref<Memory> memory, const Triple& origin, const Triple& extent, size_t row_pitch = 0,
                size_t slice_pitch = 0);

  size_t row_count() const { return extent[1] * extent[2]; }
  std::span<std::byte> row(size_t index) const {
    return {start + (index / extent[1] * slice_pitch) + (index % extent[1] * row_pitch), extent[0]};
  }
};

Triple triple_of(const size_t* values);
void copy(const Box& from, const Box& to);

// These check what the host may do, and that boxes in device memory do not overlap.
void submit_copy(const Submission& submission, cl_command_type type, Box from, Box to, cl_bool blocks = CL_FALSE);
void submit_fill(const Submission& submission, cl_command_type type, Box box, std::span<const std::byte> pattern);
void* submit_map(const Submission& submission, cl_command_type type, const Box& box, cl_map_flags flags,
                 cl_bool blocks);

}  // namespace lanewise::opencl
