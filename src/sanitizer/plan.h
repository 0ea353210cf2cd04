// What instrumented code and the host agree on.
#pragma once

#include "ir/module.h"

namespace lanewise::sanitizer {

// A place in the shader that can tell the host something, or make an undefined value.
struct Site {
  // The comments give an event's three operands.
  enum class Kind : uint8_t {
    none,
    access,   // it races: its offset, the element of its resource, and a Conflict
    bounds,   // the operands of its message
    texel,    // it lies outside: x, y and the slice
    address,  // it is not in the range that this site last used: its low and high words
    use,      // of an undefined value: the site that made it
    barrier,  // the next invocation is elsewhere: the site of its barrier, or 0
    loop,     // it has outlasted the time limit
    release,  // the scope
    acquire,  // the scope
    unwritten,
    shuffle,
    shift,
  };

  Kind kind = Kind::none;
  Location location;
  std::string subject;  // what it accesses, or what the value reaches
  bool writes = false;
  bool is_atomic = false;
  uint32_t bytes = 0;
  std::optional<uint32_t> resource;
  uint32_t granule = 0;
  uint32_t index = 0;  // of a message; or an offset in the thread's memory, of a variable's cells or a RangeCache
  uint32_t plane_bytes = 0;
};

struct Event {
  uint32_t site;
  uint32_t invocation;
  std::array<uint32_t, 3> operands;
};

enum class Conflict : uint8_t { with_write, with_read, within_instruction };

// Each granule of watched memory has a word in each plane, about its last write and one read. They lie apart so
// that neighbouring lanes touch neighbouring words. Shared memory has no stamps, as only one workgroup sees it.
enum class Plane : uint8_t { write_key, write_site, read_key, read_site, write_stamp, read_stamp };
inline constexpr uint32_t kPlanes = 6;
inline constexpr uint32_t kSharedPlanes = 4;
inline constexpr uint32_t kCellBytes = 4;

struct Field {
  unsigned first;
  unsigned bits;

  constexpr uint32_t largest() const { return (1U << bits) - 1; }
  constexpr uint32_t mask() const { return largest() << first; }
  constexpr uint32_t of(uint32_t key) const { return (key >> first) & largest(); }
};

// A key says who made an access, and when.
namespace key {
inline constexpr Field kInvocation = {0, 10};
inline constexpr Field kScope = {10, 2};   // of an atomic; 0 for a plain access
inline constexpr Field kCrowd = {12, 2};   // the scope that holds later readers too
inline constexpr Field kTick = {14, 5};    // subgroup barriers since the last workgroup barrier
inline constexpr Field kEpoch = {19, 13};  // workgroup barriers, from 1
}  // namespace key

// The start of the memory that each host thread has to itself.
struct Stamps {
  uint32_t own;    // of the workgroup in hand; each has a new one
  uint32_t first;  // of this dispatch; a cell with an earlier one is empty
};

struct RangeCache {
  uint64_t start;
  uint64_t size;
};

// The clock ticks this often within the time limit.
inline constexpr uint32_t kTicksInLimit = 4;

// What to check.
struct Request {
  uint32_t subgroup_size = 0;
  bool has_robust_buffers = false;
  bool has_robust_images = false;
  bool is_padded = false;  // some invocations end at once, and so miss every barrier
  bool has_time_limit = false;
  // By resource: the size of its granules, or 0 if nothing in the dispatch writes its memory.
  std::vector<uint32_t> granules;
};

// After the shader's own resources come the thread's memory, the clock, and the planes of each watched buffer.
struct Plan {
  std::vector<Site> sites{1};
  uint32_t event_message = 0;
  uint32_t thread_resource = 0;
  uint32_t clock_resource = 0;
  std::vector<uint32_t> first_planes;  // by resource

  // In the thread's memory. What follows `kept_bytes` is cleared for each workgroup.
  uint32_t kept_bytes = sizeof(Stamps);
  uint32_t verdicts = 0;  // for each invocation: whether the host found its address in a buffer
  uint32_t thread_bytes = 0;
};

}  // namespace lanewise::sanitizer
