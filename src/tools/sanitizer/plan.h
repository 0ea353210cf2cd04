// What instrumented code and the host agree on.
#pragma once

#include <map>

#include "engine/shader_context.h"
#include "ir/module.h"

namespace lanewise::sanitizer {

// A place in the shader that can tell the host something, or make an undefined value.
struct Site {
  // The comments give an event's three operands.
  enum class Kind : uint8_t {
    none,
    access,       // it races: its granule's offset, the element of its resource, and a Conflict
    bounds,       // its message's first operand as two words, and the second
    texel,        // it lies outside: x, y and the slice
    address,      // it is not in the range that this site last used: its low and high words
    use,          // of an undefined value: the site that made it
    barrier,      // the next invocation is elsewhere: the site of its barrier, or 0
    loop,         // it has outlasted the time limit
    release,      // the scope
    acquire,      // the scope
    first_write,  // to a region, which the sweep must now copy: its index
    unwritten,
    shuffle,
    shift,
  };

  Kind kind = Kind::none;
  Location location;
  std::string subject;  // what it accesses, or what the value reaches
  bool writes = false;
  bool is_atomic = false;
  bool is_physical = false;  // its address is a Vulkan device address
  bool is_checked = false;   // its address must be in some buffer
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
  bool is_of_helper;
  bool is_defined;  // by the device's robustness
};

// The code passes an event as five words. The first has the two flags above the site.
inline constexpr uint32_t kEventWords = 5;
inline constexpr uint32_t kHelperFlag = 1U << 31;
inline constexpr uint32_t kDefinedFlag = 1U << 30;

enum class Conflict : uint8_t { with_write, with_read, within_instruction };

// Each granule of watched memory has a word in each plane, about its last write and one read. They lie apart so
// that neighbouring lanes touch neighbouring words. Shared memory has no stamps, as only one workgroup sees it.
enum class Plane : uint8_t { write_key, write_time, read_key, read_time, write_stamp, read_stamp };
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

// A key says who made an access, and where.
namespace key {
inline constexpr Field kInvocation = {0, 10};
inline constexpr Field kScope = {10, 2};        // of an atomic; 0 for a plain access
inline constexpr Field kReaderScope = {12, 2};  // the scope that holds later readers too
inline constexpr Field kSite = {14, 18};
}  // namespace key

// A mark in the plane of writes has the type of the value that was stored, and tells most stores apart.
namespace mark {
inline constexpr unsigned kTypeBits = 3;
static_assert(Type::i8 == Type{1} && Type::f64 < Type{1 << kTypeBits}, "a mark is never 0");

constexpr uint8_t of(Type type, uint32_t store) {
  return static_cast<uint8_t>(static_cast<uint32_t>(type) | (store << kTypeBits));
}
constexpr Type type_in(std::byte mark) { return static_cast<Type>(mark & std::byte{(1 << kTypeBits) - 1}); }
}  // namespace mark

// What a dispatch of a sweep did with one of its regions.
struct Usage {
  uint32_t is_named = 0;
  uint32_t is_read_whole = 0;
  uint32_t is_written = 0;
};

// The start of the memory that each host thread has to itself.
struct ThreadHeader {
  uint32_t own_stamp;    // of the workgroup in hand; each has a new one
  uint32_t first_stamp;  // of this dispatch; a cell with an earlier one is empty
  uint64_t mark_plane_bytes;
};

// The buffer that an access by address last used.
struct RangeCache {
  uint64_t start;
  uint64_t size;
  uint64_t distance;  // from a byte to its mark; never 0
};

// What flatten() found out, and added.
struct Flattening {
  // The variables from here on stand for what nothing wrote.
  uint32_t first_marker = 0;
  // Its operand is the new answer to whether a fragment is a helper.
  std::optional<uint32_t> helper_message;
  // By the message of a bounds finding in a buffer: its resource, unless that is chosen at run time.
  std::map<uint32_t, std::optional<uint32_t>> overrun_buffers;
};

// The clock ticks this often within the time limit.
inline constexpr uint32_t kTicksInLimit = 4;

// What to check.
struct Request {
  uint32_t subgroup_size = 0;
  std::vector<Robustness> robustness;  // by resource
  bool has_time_limit = false;
  bool marks = false;            // what is read and written
  bool has_wide_planes = false;  // an offset in a plane of cells may need more than 31 bits
  // By resource: the size of its granules, or 0 if nothing in the dispatch writes its memory.
  std::vector<uint32_t> granules;
};

// After the shader's own resources come the thread's memory, the clock, and the planes of each watched buffer.
// With marks, the usages follow, and then two planes of marks for each resource and for the push constants.
struct Plan {
  std::vector<Site> sites{1};
  uint32_t event_message = 0;
  uint32_t thread_resource = 0;
  uint32_t clock_resource = 0;
  std::vector<uint32_t> first_planes;  // by resource
  uint32_t usage_resource = 0;
  std::vector<uint32_t> first_regions;  // by resource, and then that of the push constants
  bool has_untraced_images = false;

  // In the thread's memory. What follows `kept_bytes` is cleared for each workgroup.
  uint32_t kept_bytes = sizeof(ThreadHeader);
  uint32_t verdicts = 0;  // for each invocation: the distance of the RangeCache that the host found, or 0
  uint32_t thread_bytes = 0;
};

}  // namespace lanewise::sanitizer
