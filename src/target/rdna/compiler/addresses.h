// Chooses how a memory access is addressed: by a scalar, buffer, global, flat, LDS or scratch instruction.
#pragma once

#include "target/rdna/compiler/memory_opcodes.h"
#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {

// The operands that address an access's first byte. The immediate is small enough that the offset of any other byte of
// the access can be added to it.
struct Address {
  Path path = Path::global;
  std::array<Words, 3> sources;
  size_t source_count = 0;
  uint32_t immediate = 0;
  uint8_t alignment = 1;  // of the address before the immediate is added, in bytes
};

Address address_of(Selection& s, const Operation& access);

// Returns the hardware's buffer descriptor, if the pointer is the start of a buffer that has one.
std::optional<Words> descriptor_of(Selection& s, Value pointer);

}  // namespace lanewise::rdna
