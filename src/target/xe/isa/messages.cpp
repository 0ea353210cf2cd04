#include "target/xe/isa/messages.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace lanewise::xe {
namespace {

using Kind = Access::Kind;

// Gives an atomic operation's number in each kind of message, and how many operands it takes.
struct AtomicInfo {
  uint8_t hdc;  // 0 if HDC lacks the operation; it numbers the float operations separately
  uint8_t lsc;
  uint8_t operands;
};

constexpr std::array<AtomicInfo, 16> kAtomics = {{
    {7, 12, 1},   // add
    {8, 13, 1},   // sub
    {5, 8, 0},    // increment
    {6, 9, 0},    // decrement
    {1, 24, 1},   // and
    {2, 25, 1},   // or
    {3, 26, 1},   // xor
    {11, 14, 1},  // smin
    {10, 15, 1},  // smax
    {13, 16, 1},  // umin
    {12, 17, 1},  // umax
    {4, 11, 1},   // swap
    {14, 18, 2},  // swap_if
    {0, 19, 1},   // fadd
    {2, 21, 1},   // fmin
    {1, 22, 1},   // fmax
}};

const AtomicInfo& info(Atomic atomic) { return kAtomics[static_cast<size_t>(atomic)]; }
bool is_on_floats(Atomic atomic) { return atomic >= Atomic::fadd; }

constexpr uint32_t bit(bool value, uint32_t position) { return value ? 1U << position : 0; }
constexpr uint32_t lengths(uint32_t first, uint32_t result) { return first << 25 | result << 20; }

// Returns a message with only its lengths filled in. Each value takes the room of `lanes` lanes.
Message sized_message(const Access& access, uint32_t lanes) {
  const uint32_t addresses = divide_up(lanes * (access.memory == Memory::global ? 8 : 4), kRegisterBytes);
  const uint32_t value = divide_up(lanes * std::max<uint32_t>(access.bytes, 4), kRegisterBytes);
  const uint32_t values = access.is_block ? divide_up(4U * access.count, kRegisterBytes) : value * access.count;
  uint32_t data = access.kind == Kind::store ? values : 0;
  if (access.kind == Kind::atomic) data = value * info(access.atomic).operands;
  const bool returns = access.kind == Kind::load || (access.kind == Kind::atomic && access.returns);
  return {.descriptor = lengths(addresses, returns ? values : 0), .second_length = static_cast<uint8_t>(data)};
}

namespace hdc {

constexpr uint32_t kHeader = 1U << 19;
constexpr uint32_t kGlobalSurface = 0xfd;
constexpr uint32_t kSharedSurface = 0xfe;
constexpr uint32_t kScratchSurface = 0xff;

// Holds the unit, the message type and the control bits that select an HDC operation.
struct Function {
  Unit unit;
  uint32_t type;
  uint32_t control;

  constexpr uint32_t bits() const { return type << 14 | control << 8; }
};

Function atomic_function(const Access& access) {
  const uint32_t control = info(access.atomic).hdc | bit(access.returns, 5);
  const bool is_float = is_on_floats(access.atomic);
  if (access.memory == Memory::global)
    return {Unit::dc1, is_float ? 0x1dU : 0x12U, control | bit(access.bytes == 8, 4)};
  return {Unit::dc1, is_float ? 0x1bU : 0x02U, control | bit(access.lanes <= 8, 4)};
}

Function untyped_function(const Access& access) {
  const uint32_t type = 0x01 | bit(access.kind == Kind::store, 3) | bit(access.memory == Memory::global, 4);
  const uint32_t absent_values = 0xfU << access.count & 0xf;
  return {Unit::dc1, type, absent_values | (access.lanes <= 8 ? 2U : 1U) << 4};
}

Function scattered_function(const Access& access) {
  const bool stores = access.kind == Kind::store;
  const uint32_t size = trailing_zeros(access.bytes) << 2;
  if (access.memory == Memory::global) return {Unit::dc1, stores ? 0x1aU : 0x10U, size | bit(access.lanes > 8, 4)};
  return {Unit::dc0, stores ? 0x0cU : 0x04U, size | bit(access.lanes > 8, 0)};
}

Function function_of(const Access& access) {
  if (access.kind == Kind::atomic) return atomic_function(access);
  return access.bytes == 4 && access.is_aligned ? untyped_function(access) : scattered_function(access);
}

uint32_t surface_of(const Access& access) {
  switch (access.memory) {
    case Memory::shared: return kSharedSurface;
    case Memory::global: return kGlobalSurface;
    case Memory::scratch: return kScratchSurface;
    default: return access.surface;
  }
}

// The units have no cache of their own for what may be written, so every access is coherent.
Message message_for(const Access& access) {
  const Function function = function_of(access);
  Message message = sized_message(access, std::max<uint32_t>(access.lanes, 8));
  message.unit = function.unit;
  message.descriptor |= function.bits() | surface_of(access);
  return message;
}

Message fence_message(const Fence& fence) {
  constexpr uint32_t kCommits = 1U << 5;
  const bool flushes_l1 = !fence.is_shared && fence.spans_device && fence.acquires;
  const Function function{Unit::dc0, 0x07, kCommits | bit(flushes_l1, 0)};
  return {.unit = function.unit,
          .descriptor = lengths(1, 1) | kHeader | function.bits() | (fence.is_shared ? kSharedSurface : 0)};
}

}  // namespace hdc

namespace lsc {

constexpr uint32_t kLoad = 0x00;
constexpr uint32_t kStore = 0x04;
constexpr uint32_t kFence = 0x1f;
constexpr uint32_t kAddress32 = 2U << 7;
constexpr uint32_t kAddress64 = 3U << 7;
constexpr uint32_t kPastL1 = 2U << 17;
constexpr uint32_t kSurfaceState = 2U << 29;
constexpr uint32_t kBindingTable = 3U << 29;
constexpr std::array<uint8_t, 8> kCounts = {1, 2, 3, 4, 8, 16, 32, 64};

uint32_t operation_of(const Access& access) {
  if (access.kind == Kind::atomic) return info(access.atomic).lsc;
  return access.kind == Kind::load ? kLoad : kStore;
}

uint32_t shape_of(const Access& access) {
  constexpr std::array<uint32_t, 4> kSizes = {4, 5, 2, 3};  // the narrow ones are widened to dwords
  const auto count = static_cast<uint32_t>(std::ranges::find(kCounts, access.count) - kCounts.begin());
  return kSizes[trailing_zeros(access.bytes)] << 9 | count << 12 | bit(access.is_block, 15);
}

Message message_for(const Access& access) {
  Message message = sized_message(access, access.lanes);
  message.unit = access.memory == Memory::shared ? Unit::slm : Unit::ugm;
  message.descriptor |= operation_of(access) | shape_of(access);
  message.descriptor |= access.memory == Memory::global ? kAddress64 : kAddress32;
  if (message.unit == Unit::ugm && (access.is_coherent || access.kind == Kind::atomic)) message.descriptor |= kPastL1;
  if (access.memory == Memory::surface) {
    message.descriptor |= kBindingTable;
    message.extended = uint32_t{access.surface} << 24;
  } else if (access.memory == Memory::scratch) {
    message.descriptor |= kSurfaceState;
    message.extended_in_a0 = 2;
    message.a0_is_surface_offset = true;
  }
  return message;
}

// A workgroup shares its L1, so only a wider fence flushes L1. Such a fence must ask for a flush, or the hardware
// narrows its scope (Wa_14012437816).
Message fence_message(const Fence& fence) {
  constexpr uint32_t kTile = 2U << 9;
  constexpr uint32_t kEvicts = 1U << 12;
  constexpr uint32_t kInvalidates = 2U << 12;
  uint32_t descriptor = lengths(1, 1) | kFence | kAddress32;
  if (fence.spans_device && !fence.is_shared) descriptor |= kTile | (fence.releases ? kEvicts : kInvalidates);
  return {.unit = fence.is_shared ? Unit::slm : Unit::ugm, .descriptor = descriptor};
}

}  // namespace lsc

bool exists(const Access& access, Chip chip) {
  if (access.lanes != 1 && access.lanes != 8 && access.lanes != 16) return false;
  if (access.lanes > most_lanes(access, chip) || access.surface >= kSurfaceCount) return false;
  if (is_xe_lp(chip) && (access.is_block || access.memory == Memory::payload)) return false;
  const bool has_aligned_dwords = access.bytes == 4 && access.is_aligned;
  if (access.is_block) {
    return access.kind == Kind::load && access.lanes == 1 && has_aligned_dwords &&
           std::ranges::count(lsc::kCounts, access.count) != 0;
  }
  if (access.kind == Kind::atomic)
    return access.count == 1 && has_atomic(access.atomic, access.bytes, access.memory, chip);
  if (has_aligned_dwords) return access.count >= 1 && access.count <= 4;
  return access.count == 1 && (access.bytes == 1 || access.bytes == 2 || access.bytes == 4);
}

}  // namespace

bool has_atomic(Atomic atomic, uint32_t bytes, Memory memory, Chip chip) {
  if (memory == Memory::scratch || memory == Memory::payload) return false;
  const bool is_lsc_global = is_xe_hpg(chip) && memory != Memory::shared;
  if (bytes == 8) return !is_on_floats(atomic) && (is_lsc_global || memory == Memory::global);
  return bytes == 4 && (atomic != Atomic::fadd || is_lsc_global);
}

uint32_t most_lanes(const Access& access, Chip chip) {
  return is_xe_lp(chip) && access.kind == Kind::atomic && access.memory == Memory::global ? 8 : 16;
}

Message message_for(const Access& access, Chip chip) {
  if (!exists(access, chip)) {
    internal_error("{} has no message of kind {} to memory {} for {} lanes of {} values of {} bytes", name_of(chip),
                   fmt::underlying(access.kind), fmt::underlying(access.memory), access.lanes, access.count,
                   access.bytes);
  }
  return is_xe_lp(chip) ? hdc::message_for(access) : lsc::message_for(access);
}

Message fence_message(const Fence& fence, Chip chip) {
  return is_xe_lp(chip) ? hdc::fence_message(fence) : lsc::fence_message(fence);
}

Message barrier_message() {
  constexpr uint32_t kSignalsBarrier = 4;
  return {.unit = Unit::gtwy, .descriptor = lengths(1, 0) | kSignalsBarrier};
}

Message end_of_thread_message(Chip chip) {
  constexpr uint32_t kKeepsUrbHandle = 1U << 4;
  return {.unit = is_xe_lp(chip) ? Unit::ts : Unit::gtwy,
          .descriptor = lengths(1, 0) | kKeepsUrbHandle,
          .ends_thread = true};
}

}  // namespace lanewise::xe
