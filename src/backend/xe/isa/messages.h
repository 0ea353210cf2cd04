// The messages that the compiler sends: HDC's on Tiger Lake, and LSC's on DG2. None has a header, unless it says so.
#pragma once

#include "backend/xe/isa/instruction.h"

namespace lanewise::xe {

// The binding table's entries from here on have other meanings.
inline constexpr uint32_t kSurfaceCount = 240;

// All but `global` take 32-bit addresses.
enum class Memory : uint8_t {
  surface,  // of the binding table, which checks bounds
  shared,
  global,
  // On Tiger Lake an address includes r0.5 & ~0x3ff. On DG2, a0.2:ud must hold that shifted right by 4.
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

// The first payload is the addresses. The second is the data: for `swap_if`, the expected values and then the new ones.
// Data and results are all the lanes' first values, then all their second ones, and so on, each starting a register.
// A value narrower than a dword lies at the bottom of one, above which a load may leave anything. On Tiger Lake, one
// lane takes the room of eight.
struct Access {
  enum class Kind : uint8_t { load, store, atomic };

  Kind kind = Kind::load;
  Memory memory = Memory::surface;
  uint8_t surface = 0;
  uint8_t lanes = 16;  // 1, 8 or 16
  uint8_t bytes = 4;   // of a value: 1, 2 or 4; for an atomic, 4 or 8
  uint8_t count = 1;   // up to 4, of aligned dwords only
  bool is_aligned = true;
  // DG2 only: one lane loads 1, 2, 3, 4, 8, 16, 32 or 64 aligned dwords, which arrive side by side.
  bool is_block = false;
  bool is_coherent = false;  // it goes past any cache that other workgroups do not share
  Atomic atomic = Atomic::add;
  bool returns = false;  // of an atomic
};

bool has_atomic(Atomic atomic, uint32_t bytes, Memory memory, Chip chip);
// 8 or 16. It ignores `access.lanes`.
uint32_t most_lanes(const Access& access, Chip chip);
Message message_for(const Access& access, Chip chip);

struct Fence {
  bool is_shared = false;  // of shared memory, and otherwise of the rest
  bool spans_device = false;
  bool acquires = false;
  bool releases = false;
};
// Its payload is r0. It has finished when its one register of result arrives.
Message fence_message(const Fence& fence, Chip chip);
// Its payload is a register of zeros but for dword 2: r0.2 & 0x7f000000 on Tiger Lake; on DG2, byte 11 of r0 in bytes
// 10 and 11.
Message barrier_message();
// Its payload is a copy of r0 in r112 or above.
Message end_of_thread_message(Chip chip);

}  // namespace lanewise::xe
