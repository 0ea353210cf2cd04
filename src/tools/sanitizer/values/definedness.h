// Describes whether a value is undefined as the shader runs, and how arithmetic passes that on.
#pragma once

#include "maths/vectors.h"

namespace lanewise::sanitizer {

// A value's origin is a word that is 0 if the value is defined. Otherwise it holds the site that made the value
// undefined, above these low bits.
namespace origin {
// Only a variable's shadow uses these bits, to say which bytes of a partly undefined word are defined.
inline constexpr uint32_t kDefinedBytes = 0xf;
// The value has only been moved about since it was read, and it is no bug to copy it on.
inline constexpr uint32_t kIsCopy = 0x10;
// The value comes from device memory that is written in part, so what it came from may be padding.
inline constexpr uint32_t kMayBePadding = 0x20;
inline constexpr unsigned kSiteShift = 6;

constexpr uint32_t of(uint32_t site, bool is_copy = false) { return (site << kSiteShift) | (is_copy ? kIsCopy : 0); }
}  // namespace origin

// Holds the values that go with one of the shader's own to say whether it is undefined.
struct Definedness {
  Expr origin;
  // An integer may be undefined in part, as when it is packed a field at a time. This then has a 1 in each undefined
  // bit, and is 0 exactly when the origin is.
  std::optional<Expr> bits;
  bool may_be_copy = false;

  bool is_always_defined() const { return known(origin) == 0; }
  Expr is_copy() const { return differs(origin & origin::kIsCopy, 0); }
  // Returns the undefined bits of a value of this integer type.
  Expr bits_as(Type type) const;
  // Returns a word with a bit for each undefined byte of a value of this type.
  Expr bytes_as(Type type) const;
  // Returns the definedness of something that was computed from this value.
  Definedness computed() const;
};

// Converts a word with a bit for each byte of an integer of this type to a mask of those bytes.
Expr bits_of_bytes(Expr bytes, Type type);

// Returns the definedness of a value that is wholly undefined if any of these is. If several are, any of their origins
// would do.
Definedness any_of(Builder& out, std::span<const Definedness> all);

// Tests whether each bit of an operation's result comes from a few bits of its operands.
bool moves_bits(Op op);
// Emits the definedness of an arithmetic operation's result. An undefined operand does not count where a select does
// not choose it, or where the other operand alone decides the result, as in `x & 0`.
Definedness propagate(Op op, Type result, const Exprs& operands, std::span<const Definedness> states);

}  // namespace lanewise::sanitizer
