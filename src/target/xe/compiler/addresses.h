// Chooses the memory that an access goes to, and computes the addresses for its messages.
#pragma once

#include "target/xe/compiler/selection.h"
#include "target/xe/isa/messages.h"

namespace lanewise::xe {

// Returns the high word of a pointer into shared or private memory. No host address has so large a high word.
constexpr uint32_t tag_of(Space space) { return space == Space::shared ? 0x40000000 : 0x20000000; }

Words pointer_to(Selection& s, uint32_t variable);
// Returns the size of one lane's part of its thread's scratch space.
uint32_t private_bytes(const VariableLayout& layout);

// Tiger Lake's 64-bit atomics need a 64-bit address, so they cannot go through the binding table.
bool can_use_surface(const Selection& s, const Operation& access);

// Computes the addresses for one load, store or atomic. The hardware adds no displacement to a message's addresses, so
// an access that takes several messages needs new addresses for each.
class Addresses {
 public:
  Addresses(Selection& s, const Operation& access);

  Memory memory() const { return memory_; }
  uint8_t surface() const { return surface_; }
  // Tells whether a single lane can do the load for all the lanes. That is never so with 64-bit addresses: such a load
  // runs even if no lane is active, and a stray 64-bit address could then fault.
  bool is_uniform() const;
  // Tells whether the addresses are known to be aligned to a dword.
  bool is_aligned() const;

  // These return the address payload for the given byte of the access.
  View for_one_lane(uint32_t byte);
  View for_all_lanes(uint32_t byte);

 private:
  View offset(uint32_t byte);
  View global(uint32_t byte);

  Selection& s_;
  const Operation& access_;
  std::optional<uint32_t> variable_;
  Memory memory_ = Memory::global;
  uint8_t surface_ = 0;
  uint32_t displacement_;
  View start_;  // what is added to a 32-bit offset, if anything
};

}  // namespace lanewise::xe
