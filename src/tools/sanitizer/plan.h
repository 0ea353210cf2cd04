// Defines the data that an instrumented shader and the host share: the events that the shader sends, and the layout of
// the shadow memory in which it records accesses. ../README.md explains the terms.
#pragma once

#include <map>

#include "engine/shader_context.h"
#include "ir/module.h"
#include "tools/watchdog.h"

namespace lanewise::sanitizer {

// A site is a place in the shader that can send an event to the host, or that can make an undefined value.
struct Site {
  // The comment beside each kind says what an event from such a site means, and what its operands are. The last three
  // kinds send no events. They are the places that make a value undefined: a read of unwritten memory, a shuffle from
  // an inactive lane, and a shift by too many bits.
  enum class Kind : uint8_t {
    none,
    access,   // The access races. The operands are the granule's offset, the descriptor's index and a Conflict.
    bounds,   // A bounds check failed. The message's first operand takes two words, and its second takes one.
    texel,    // The texel is outside its image. The operands are x, y and the slice.
    address,  // The address missed this site's RangeCache. The operands are its low and high words.
    use,      // An undefined value was used. The operand is the site that made it.
    barrier,  // The next invocation is not at this barrier. The operand is the site where it waits, or 0.
    loop,     // The loop has outlasted the time limit.
    release,  // The invocation made a release. The operand is the scope.
    acquire,  // The invocation made an acquire. The operand is the scope.
    unwritten,
    shuffle,
    shift,
  };

  Kind kind = Kind::none;
  Location location;
  std::string subject;  // This names the memory that is accessed, or what an undefined value reaches.
  bool writes = false;
  bool is_atomic = false;
  bool is_physical = false;  // The address is a Vulkan device address.
  bool is_checked = false;   // It is a finding if the address is in no buffer.
  uint32_t bytes = 0;
  std::optional<uint32_t> resource;
  uint32_t granule = 0;
  // For a `bounds` site, this is the index of its message. For an `address` site, it is the offset of its RangeCache in
  // the host thread's memory. For an `access` to a shared variable, it is the offset there of the variable's shadow
  // cells.
  uint32_t index = 0;
  uint32_t plane_bytes = 0;
};

// An event is what the instrumented shader sends to the host when a check fails or needs the host's help.
struct Event {
  uint32_t site;
  uint32_t invocation;
  std::array<uint32_t, 3> operands;
  bool is_of_helper;
  bool is_defined;  // The device's robustness features define the outcome, so this is only a warning.
};

// The shader passes an event as five words. The first holds the site, with these two flags in its top bits.
inline constexpr uint32_t kEventWords = 5;
inline constexpr uint32_t kHelperFlag = 1U << 31;
inline constexpr uint32_t kDefinedFlag = 1U << 30;

// Says what an access races with: an earlier write, an earlier read, or another lane of the same store.
enum class Conflict : uint8_t { with_write, with_read, within_instruction };

// Names the arrays of the race detector's shadow memory. Each granule (up to 4 bytes) of the shader's memory has one
// word, called a cell, in each array. Together its cells describe the last write and one read. The arrays are separate
// so that neighbouring lanes touch neighbouring words. Shared memory lacks the two arrays of stamps, which identify a
// workgroup, because only one workgroup sees it.
enum class Plane : uint8_t { write_key, write_time, read_key, read_time, write_stamp, read_stamp };
inline constexpr uint32_t kPlanes = 6;
inline constexpr uint32_t kSharedPlanes = 4;
inline constexpr uint32_t kCellBytes = 4;

// Describes a bit field of a key.
struct BitField {
  unsigned first;
  unsigned bits;

  constexpr uint32_t largest() const { return (1U << bits) - 1; }
  constexpr uint32_t mask() const { return largest() << first; }
  constexpr uint32_t of(uint32_t key) const { return (key >> first) & largest(); }
};

// A key is a word that records which invocation made an access, and at which site. These are its fields.
namespace key {
inline constexpr BitField kInvocation = {0, 10};
inline constexpr BitField kScope = {10, 2};  // This is an atomic's scope, or 0 for a plain access.
// For a read, this is the smallest scope that holds both the recorded invocation and those that read after it.
inline constexpr BitField kReaderScope = {12, 2};
inline constexpr BitField kSite = {14, 18};
}  // namespace key

// Each host thread has a block of memory to itself, which starts with this header.
struct ThreadHeader {
  uint32_t own_stamp;    // Every workgroup gets a new stamp, and this is the running one's.
  uint32_t first_stamp;  // A cell whose stamp is below this is from an earlier dispatch, and counts as empty.
};

// Remembers the buffer that an access through a raw address used last, so that it seldom has to ask the host.
struct RangeCache {
  uint64_t start;
  uint64_t size;
  uint64_t distance;  // Adding this to a byte's address gives the address of its mark. It is never 0.
};

// Tells instrument() what flatten() added to the module.
struct FlattenResult {
  // The variables from this index on are markers. A load from one stands for a value that nothing wrote.
  uint32_t first_marker = 0;
  // The shader prints this message whenever a fragment's status as a helper changes. The operand is the new status.
  std::optional<uint32_t> helper_message;
  // Maps the message of each bounds check on a buffer to the buffer's resource, or to nothing if the buffer is chosen
  // at run time.
  std::map<uint32_t, std::optional<uint32_t>> overrun_buffers;
};

// Tells instrument() which checks to add.
struct InstrumentOptions {
  uint32_t subgroup_size = 0;
  std::vector<Robustness> robustness;  // by resource
  bool has_time_limit = false;
  bool has_wide_planes = false;  // An offset in the race detector's shadow memory may need more than 31 bits.
  // For each resource, this is how many bytes the race detector tracks as one unit (a granule), or 0 if nothing in the
  // dispatch writes the resource's memory.
  std::vector<uint32_t> granules;
};

// Tells the host what an instrumented shader needs to be bound, and what its sites are. After the shader's own
// resources come the thread's memory, the clock, and the planes of each watched buffer.
struct InstrumentedLayout {
  std::vector<Site> sites{1};
  uint32_t event_message = 0;
  uint32_t thread_resource = 0;
  uint32_t clock_resource = 0;
  std::vector<uint32_t> first_planes;  // by resource

  // The next three fields describe the block of memory that each host thread has to itself. Everything after its first
  // `kept_bytes` is cleared for each workgroup.
  uint32_t kept_bytes = sizeof(ThreadHeader);
  // This is the offset of an array with one 64-bit entry for each invocation. The host answers an `address` event by
  // writing RangeCache::distance there, or 0 if the address is in no buffer.
  uint32_t verdicts = 0;
  uint32_t thread_bytes = 0;
};

}  // namespace lanewise::sanitizer
