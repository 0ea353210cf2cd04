// Defines what an instrumented shader tells the host, and what the host must know to understand it. ../README.md
// explains the terms.
#pragma once

#include <map>

#include "runtime/descriptor_table.h"
#include "tools/sanitizer/races/memory_model.h"
#include "tools/touches.h"

namespace lanewise::sanitizer {

struct SiteKind;

// A site is a place in the shader that can send an event to the host, or that can make an undefined value. The check
// that adds it decides what the fields after the location mean.
struct Site {
  const SiteKind* kind = nullptr;
  Location location;
  std::string subject;  // This names the memory that is accessed, or what an undefined value reaches.
  bool writes = false;
  uint32_t bytes = 0;
  std::optional<uint32_t> resource;
  uint32_t index = 0;
};

// An event is what the instrumented shader sends to the host when a check fails or needs the host's help.
struct Event {
  // An event's record has these flags in place of an address, above the number of its operands.
  static constexpr uint32_t kCountMask = 3;
  static constexpr uint32_t kHelperFlag = 4;
  static constexpr uint32_t kDefinedFlag = 8;

  uint32_t site = 0;
  uint32_t invocation = 0;
  std::array<uint32_t, 3> operands{};
  bool is_of_helper = false;
  bool is_defined = false;  // The device's robustness features define the outcome, so this is only a warning.

  uint64_t wide_operand() const { return operands[0] | (uint64_t{operands[1]} << 32); }
};

// Says what a `trace` instruction records. Its label holds this, and an index in the table that the comment names.
enum class Role : uint8_t {
  event,      // InstrumentedLayout::sites
  access,     // InstrumentedLayout::accesses
  fence,      // InstrumentedLayout::fences
  arrival,    // InstrumentedLayout::barriers
  departure,  // InstrumentedLayout::barriers
  lock,       // An atomic comes next, and no other thread may make one until the host has read its record.
  restart,    // The lanes go on to other fragments, which are other invocations.
};
inline constexpr unsigned kRoleBits = 3;

// Describes one access to a buffer, an image or shared memory. A plain store's record holds the values that it stores.
struct TracedAccess {
  const ShaderInfo* shader = nullptr;
  Location location;
  std::string subject;
  StorageClass storage = StorageClass::buffer;
  std::optional<uint32_t> resource;
  // Shared variables are given addresses from 0 up, and this is the address of the one that is accessed.
  uint32_t variable_start = 0;
  uint32_t bytes = 0;
  uint32_t value_bytes = 0;
  bool reads = false;
  bool writes = false;
  bool is_atomic = false;
  bool is_private = false;
  bool is_fixed_function = false;  // It fetches a vertex or touches an attachment, in an order that Vulkan defines.
  Scope scope = Scope::device;     // This is an atomic's scope, or how far a plain access is coherent.
  Fence fence;                     // This says what an atomic releases and acquires.

  // These give the offset, as a value of InstrumentedLayout::function and a number to add to it.
  Value offset{};
  uint32_t displacement = 0;
  // These are indices in InstrumentedLayout::places and InstrumentedLayout::ways.
  uint32_t place = 0;
  uint32_t way = 0;

  bool is_shared() const { return storage == StorageClass::shared; }
  bool is_plain_store() const { return writes && !is_atomic; }
  // Says whether this is an atomic whose scope holds everyone who can reach its memory. Two of these never race.
  bool is_wide_atomic() const { return is_atomic && scope >= (is_shared() ? Scope::workgroup : Scope::device); }
};

struct TracedBarrier {
  uint32_t site = 0;
  Scope scope = Scope::workgroup;  // It waits for the invocations of this scope.
  bool is_uniform = false;         // They are certain to reach it together, so no departure is traced.
  Fence fence;
};

// Tells instrument() what flatten() added to the module.
struct FlattenResult {
  // The shader prints this message whenever a fragment's status as a helper changes. The operand is the new status.
  std::optional<uint32_t> helper_message;
  // Maps the message of each bounds check on a buffer to the buffer's resource, or to nothing if the buffer is chosen
  // at run time.
  std::map<uint32_t, std::optional<uint32_t>> overrun_buffers;
};

// Tells instrument() which checks to add. A shader is compiled once for each value of this.
struct InstrumentOptions {
  bool has_time_limit = false;
  // For each resource, and last for memory that is reached by address, this says whether it may have unwritten bytes.
  std::vector<bool> may_be_unwritten;
  // These two have an element for each resource.
  std::vector<Permission> permissions;
  std::vector<bool> may_lack_descriptors;

  bool operator==(const InstrumentOptions&) const = default;
};

// Tells the host what an instrumented shader needs to be bound, and what its records mean. After the shader's own
// resources come the thread's memory, the clock, the switch and the bitmaps.
struct InstrumentedLayout {
  std::vector<Site> sites{1};
  uint32_t flush_message = 0;  // The shader prints this when the host must read its records at once.
  uint32_t thread_resource = 0;
  uint32_t clock_resource = 0;
  // The size of this one's descriptor is 0 while nothing can race. The records that only the race detector needs are
  // then not written.
  uint32_t switch_resource = 0;
  // A resource that may have unwritten bytes has a twin here. Each of the twin's descriptors has the distance of the
  // memory's WrittenBits as its address, or null if all is written. Its size is 1 if nothing is written.
  std::map<uint32_t, uint32_t> bitmaps;
  bool follows_unwritten_bytes = false;
  std::optional<uint32_t> helper_flag;  // This private variable holds Event::kHelperFlag in a helper invocation.

  // Each host thread has a block of memory to itself. Everything after its first `kept_bytes` is cleared for each
  // workgroup.
  uint32_t kept_bytes = 0;
  uint32_t thread_bytes = 0;

  Function function;  // This is the shader just before its accesses were traced.
  std::vector<TracedAccess> accesses;
  std::vector<Fence> fences;
  std::vector<TracedBarrier> barriers;
  std::shared_ptr<const std::vector<Location>> places;
  std::vector<Touches::Way> ways;
  ModelTraits model;
  uint32_t shared_bytes = 0;  // This is 0 if no access to shared memory is traced.
  // Every workgroup makes the same traced accesses to shared memory, between the same barriers.
  bool workgroups_are_alike = false;
};

}  // namespace lanewise::sanitizer
