#pragma once

#include "support/bits.h"

namespace lanewise::machine {

// A field of an encoded instruction. `of` puts a value in the field's place, and `in` reads it from an instruction.
template <class Bits>
struct BitField {
  uint8_t shift = 0;
  uint8_t width = 0;  // 0 if the field does not exist for this GPU generation or operand

  constexpr Bits mask() const { return Bits{low_bits(width)} << shift; }
  constexpr Bits of(uint64_t value) const { return Bits{value & low_bits(width)} << shift; }
  constexpr Bits of_flag(bool value) const { return of(value ? 1 : 0); }
  constexpr uint32_t in(Bits bits) const { return static_cast<uint32_t>(bits >> shift & low_bits(width)); }
  constexpr uint8_t byte_in(Bits bits) const { return static_cast<uint8_t>(in(bits)); }
  constexpr int32_t signed_in(Bits bits) const { return static_cast<int32_t>(sign_extend(in(bits), width)); }
  constexpr bool is_set(Bits bits) const { return in(bits) != 0; }
};

}  // namespace lanewise::machine
