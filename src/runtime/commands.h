// The commands that both drivers record and run: dispatches, copies and fills.
//
// A command is a value that names the memory it touches, so a tool can read it. It owns none of that memory, and the
// driver must keep everything that it points to alive until it has run. runtime/barriers.h has the commands that order
// these, and graphics/commands.h has the rest.
#pragma once

#include <cstring>
#include <variant>

#include "runtime/descriptor_table.h"
#include "runtime/variants.h"

namespace lanewise {

// A three-dimensional region of memory. It consists of slices, each slice of rows, and each row of consecutive bytes.
struct ByteBox {
  static ByteBox of(std::span<std::byte> bytes) { return {bytes.data(), {bytes.size(), 1, 1}}; }

  size_t row_count() const { return extent[1] * extent[2]; }
  std::span<std::byte> row(size_t y, size_t z = 0) const {
    return {start + (z * slice_pitch) + (y * row_pitch), extent[0]};
  }

  std::byte* start = nullptr;
  std::array<size_t, 3> extent = {0, 1, 1};  // These count the bytes in a row, the rows in a slice, and the slices.
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
};

struct DispatchCommand {
  Variants* shader = nullptr;
  BoundResources resources;
  std::vector<std::byte> push_constants;
  std::array<uint32_t, 3> workgroup_count{};
  std::array<uint32_t, 3> first_workgroup{};
  // An indirect dispatch reads its three counts from here when it runs.
  const std::byte* indirect_count = nullptr;
};

// The two boxes have the same extent.
struct CopyCommand {
  ByteBox from;
  ByteBox to;
};

// Repeats the pattern along each row. vkCmdUpdateBuffer uses this too, with all of its data as the pattern.
struct FillCommand {
  ByteBox to;
  std::vector<std::byte> pattern;
};

// Hands a box of an OpenCL buffer or image to the host, or takes it back. Device memory is the host's anyway, so only
// tools have anything to do for it.
struct MapCommand {
  ByteBox box;
  bool writes = false;
  bool discards_contents = false;
  bool unmaps = false;
};

// Reads a value that an indirect command takes from memory.
template <class Value>
Value read_indirect(const std::byte* address) {
  Value value{};
  std::memcpy(&value, address, sizeof(value));
  return value;
}

// Returns the time in nanoseconds on the clock by which the drivers time commands.
uint64_t device_timestamp();

// Once `cancelled` is set, the dispatch starts no more workgroups.
void run_command(const DispatchCommand& dispatch, uint32_t threads, const std::atomic<bool>* cancelled = nullptr);
void run_command(const CopyCommand& copy);
void run_command(const FillCommand& fill);

}  // namespace lanewise
