// Builds the messages that the compiler sends: HDC messages on Tiger Lake, and LSC messages on DG2. None has a header,
// unless its comment says so.
#pragma once

#include "target/xe/isa/instruction.h"

namespace lanewise::xe {

// Binding table indices from this one up have special meanings.
inline constexpr uint32_t kSurfaceCount = 240;

// All but `global` take 32-bit addresses.
enum class Memory : uint8_t {
  surface,  // an entry of the binding table; accesses to it are bounds-checked
  shared,
  global,
  // On Tiger Lake, a scratch address must include the base r0.5 & ~0x3ff. On DG2, a0.2:ud must hold that base shifted
  // right by 4.
  scratch,
  payload,  // DG2's cross-thread data, which starts at r0.0 & ~0x3f
};

enum class Atomic : uint8_t {
  add,
  sub,
  increment,
  decrement,
  and_,
  or_,
  xor_,
  smin,
  smax,
  umin,
  umax,
  swap,
  swap_if,
  fadd,
  fmin,
  fmax,
};

// Describes a load, a store or an atomic. The message's first payload is the addresses. The second is the data: for
// `swap_if`, the expected values and then the new ones. Data and results are laid out as all the lanes' first values,
// then all their second ones, and so on, each starting a register. A value narrower than a dword lies at the bottom of
// a dword, whose other bits a load leaves undefined. On Tiger Lake, a message for one lane takes the room of eight.
struct Access {
  enum class Kind : uint8_t { load, store, atomic };

  Kind kind = Kind::load;
  Memory memory = Memory::surface;
  uint8_t surface = 0;
  uint8_t lanes = 16;  // 1, 8 or 16
  uint8_t bytes = 4;   // the size of a value: 1, 2 or 4; for an atomic, 4 or 8
  uint8_t count = 1;   // values per lane: up to 4 for aligned dwords, and otherwise 1
  bool is_aligned = true;
  // In a block load, which only DG2 has, one lane loads 1, 2, 3, 4, 8, 16, 32 or 64 aligned dwords, which arrive side
  // by side.
  bool is_block = false;
  bool is_coherent = false;  // it bypasses any cache that other workgroups do not share
  Atomic atomic = Atomic::add;
  bool returns = false;  // an atomic returns the old value
};

bool has_atomic(Atomic atomic, uint32_t bytes, Memory memory, Chip chip);
// Returns the most lanes that one such message can serve, which is 8 or 16. It ignores `access.lanes`.
uint32_t most_lanes(const Access& access, Chip chip);
Message message_for(const Access& access, Chip chip);

// Describes the memory ordering that a fence message must provide.
struct Fence {
  bool is_shared = false;  // it orders shared memory if set, and all other memory if not
  bool spans_device = false;
  bool acquires = false;
  bool releases = false;
};
// The message's payload is r0. The fence has finished when its one register of result arrives.
Message fence_message(const Fence& fence, Chip chip);
// The message's payload is a register of zeros, except for dword 2. On Tiger Lake that dword is r0.2 & 0x7f000000. On
// DG2, bytes 10 and 11 of the payload each hold byte 11 of r0.
Message barrier_message();
// The message's payload is a copy of r0, in r112 or above.
Message end_of_thread_message(Chip chip);

}  // namespace lanewise::xe
