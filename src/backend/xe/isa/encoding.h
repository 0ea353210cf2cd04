#pragma once

#include <span>
#include <string>

#include "backend/xe/isa/instruction.h"

namespace lanewise::xe {

// Appends 16 bytes, or 8 if it may and can be compacted. Branch targets are bytes from the instruction.
void encode(const Instruction& instruction, Chip chip, bool may_compact, std::vector<std::byte>& bytes);

struct Decoded {
  Instruction instruction;
  uint32_t size = 0;  // 8 or 16
};
// The first instruction of these. Bytes that are none are an InputError, which names the cause but not the place.
Decoded decode(std::span<const std::byte> bytes, Chip chip);

// In IGA's syntax, for an instruction at this address. A label is L and its address.
std::string format(const Decoded& decoded, uint32_t address, Chip chip);

}  // namespace lanewise::xe
