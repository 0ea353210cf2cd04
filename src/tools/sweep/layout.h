// Defines the data that the host shares with a shader that it replays. README.md explains the terms.
#pragma once

#include <vector>

#include "ir/module.h"
#include "tools/sweep/marks.h"

namespace lanewise::sweep {

// An event is a call from the shader to the host. It has a kind, a site, the invocation, a value of 64 bits and a
// number of bytes. The comments say what the site and the value are.
enum class EventKind : uint8_t {
  first_write,  // The value is a region, which the host must copy before it changes.
  // These ask the host to find memory. The site is the offset of a RangeCache in the state, and the value an address.
  find_buffer,
  find_device_address,
  find_image,  // The address is that of an ImageState.
  long_loop,   // The shader's loops have run for a while, and the host may want to stop them.
  watched,     // The site is the position of a store, and the value is the address of its place in the plane of reads.
  traced,      // The site is the position of an instruction, and the value is its result.
};
inline constexpr auto kEventOperands = std::to_array({Type::i32, Type::i32, Type::i32, Type::i64, Type::i32});

// One of these may be added to the kind of an event that finds memory.
inline constexpr uint32_t kWillWrite = 1 << 8;
inline constexpr uint32_t kWillReadAll = 1 << 9;

// Records how a replay used one region of memory.
struct Usage {
  uint32_t is_named = 0;
  uint32_t is_read_whole = 0;
  uint32_t is_written = 0;
};

// Remembers the region that an access through a raw address used last, so that it seldom has to ask the host.
struct RangeCache {
  uint64_t start;
  uint64_t size;
  uint64_t distance;  // Adding this to a byte's address gives its place in the plane of reads.
};

// This is the start of the state, which is a buffer that the shader's added code works in.
struct StateHeader {
  uint64_t plane_bytes;
  uint32_t is_traced;  // The running workgroup must send `traced` events.
  uint32_t must_stop;
  uint32_t iterations;
  // An iteration is idle if it changes none of the values that decide when its loop ends. These two count such
  // iterations in the running workgroup, and give the position of the last one's loop.
  uint32_t idle_iterations;
  uint32_t idle_loop;
  uint32_t tickets;  // This is a hash of which invocations got which tickets (see Dependences).
};

// Says which values a replay reports, for finding out where a difference starts.
enum class Tracing : uint8_t { none, subgroups, reads };

// Tells the host what a replayed shader needs to be bound. After the shader's own resources come the state, the usages,
// and then two planes of marks for each resource and for the push constants.
struct ReplayLayout {
  // Describes an instruction that writes a buffer or an image.
  struct Store {
    Position position;
    std::vector<std::byte> marks;  // There is one for each value.
  };

  uint32_t state_resource = 0;
  uint32_t event_message = 0;
  std::vector<uint32_t> first_regions;  // by resource, with the push constants last
  std::vector<Store> stores;
  uint32_t state_bytes = sizeof(StateHeader);
  // The host answers an event that finds memory at this offset, in an array with RangeCache::distance for each
  // invocation. The answer is 0 if there is no such memory.
  uint32_t answers = 0;
  // Each comparison of a ticket has two words at one of these offsets, which say whether it was ever false and true.
  std::vector<uint32_t> decisions;

  // Reserves room in the state, and returns its offset. `bytes` must be a multiple of 8.
  uint32_t reserve(uint32_t bytes) { return std::exchange(state_bytes, state_bytes + bytes); }
};

}  // namespace lanewise::sweep
