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

// The addresses of one access. No message adds a displacement, so each message needs addresses of its own.
class Addresses {
 public:
  Addresses(Selection& s, const Operation& access);

  Memory memory() const { return memory_; }
  uint8_t surface() const { return surface_; }
  // Tells whether one lane can load for all. That is never so with 64-bit addresses: a stray one could fault, so only
  // active lanes may use them.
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
