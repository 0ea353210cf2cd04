// How constants appear in a source field: as one of the inline values, or as a literal word after the instruction.
// No type here is `mask`: resolve it first.
#pragma once

#include <optional>

#include "backend/rdna/isa/opcode.h"

namespace lanewise::rdna {

inline constexpr uint32_t kZeroCode = 128;
inline constexpr uint32_t kFirstInlineFloat = 240;
inline constexpr uint32_t kLiteralCode = 255;

std::optional<uint32_t> inline_code(uint64_t bits, DataType type);
std::optional<uint64_t> inline_value(uint32_t code, DataType type);

// A literal is the high half of an f64. A 64-bit integer is zero-extended, unless the opcode is a signed one, so only
// those below 2^31 are safe everywhere.
std::optional<uint32_t> literal_word(uint64_t bits, DataType type);
uint64_t literal_value(uint32_t word, DataType type);

}  // namespace lanewise::rdna
