#pragma once

#include "backend/xe/isa/messages.h"
#include "backend/xe/selection.h"

namespace lanewise::xe {

// The high word of a pointer into shared or private memory. No host address has so high a one.
constexpr uint32_t tag_of(Space space) { return space == Space::shared ? 0x40000000 : 0x20000000; }

Words pointer_to(Selection& s, uint32_t variable);
// Of a lane's part of its thread's scratch space.
uint32_t private_bytes(const VariableLayout& layout);

// Tiger Lake's 64-bit atomics take only a whole address.
bool can_use_surface(const Selection& s, const Operation& access);

// Where an access goes. No message adds a displacement, so each needs its own addresses.
class Addresses {
 public:
  Addresses(Selection& s, const Operation& access);

  Memory memory() const { return memory_; }
  uint8_t surface() const { return surface_; }
  // Whether one lane can load for all. A stray 64-bit address could fault, so that takes the active lanes.
  bool is_uniform() const;
  // To a dword.
  bool is_aligned() const;

  // The payload for this byte of the access: for one lane, or for all.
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
