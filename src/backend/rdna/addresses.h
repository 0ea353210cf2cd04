#pragma once

#include "backend/rdna/memory_opcodes.h"
#include "backend/rdna/selection.h"

namespace lanewise::rdna {

// How an access reaches its first byte. The immediate has room for the rest.
struct Address {
  Path path = Path::global;
  std::array<Words, 3> sources;
  size_t source_count = 0;
  uint32_t immediate = 0;
  uint8_t alignment = 1;  // in bytes, without the immediate
};

Address address_of(Selection& s, const Operation& access);

// The hardware's descriptor, if the pointer is the start of a buffer that has one.
std::optional<Words> descriptor_of(Selection& s, Value pointer);

}  // namespace lanewise::rdna
