// How constants appear in a source field: as one of the inline values, or as a literal word after the instruction.
// These functions do not take DataType::mask, so call resolve_mask first.
#pragma once

#include <optional>

#include "target/rdna/isa/opcode.h"

namespace lanewise::rdna {

inline constexpr uint32_t kZeroCode = 128;
inline constexpr uint32_t kFirstInlineFloat = 240;
inline constexpr uint32_t kLiteralCode = 255;

std::optional<uint32_t> inline_code(uint64_t bits, DataType type);
std::optional<uint64_t> inline_value(uint32_t code, DataType type);

// For an f64, the literal is the high half. For a 64-bit integer it is zero-extended, unless the opcode is a signed
// one, so only values below 2^31 are safe with every opcode.
std::optional<uint32_t> literal_word(uint64_t bits, DataType type);
uint64_t literal_value(uint32_t word, DataType type);

}  // namespace lanewise::rdna
