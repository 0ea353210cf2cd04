// These are the integer functions of GLSL and OpenCL C that the IR has no operation for. They work at any width.
#pragma once

#include "ir/expression.h"

namespace lanewise::maths {

// Says how to read an integer's bits, since the IR's types have no sign.
enum class Signedness : uint8_t { unsigned_, signed_ };

inline Expr resize(Expr x, Type result, Signedness sign) {
  return sign == Signedness::signed_ ? x.resize_signed(result) : x.resize_unsigned(result);
}

Expr add_saturating(Expr a, Expr b, Signedness sign);
Expr subtract_saturating(Expr a, Expr b, Signedness sign);
Expr multiply_add_saturating(Expr a, Expr b, Expr addend, Signedness sign);
// These compute (a + b) / 2 without overflow, and round it down or up.
Expr average_down(Expr a, Expr b, Signedness sign);
Expr average_up(Expr a, Expr b, Signedness sign);
Expr absolute_difference(Expr a, Expr b, Signedness sign);
Expr rotate_left(Expr x, Expr count);
// These give the position of a set bit, or -1 if there is none.
Expr lowest_bit(Expr x);
Expr highest_bit(Expr x);

// The rest of this file builds operations on an i64 from those on its two i32 words, for a target that lacks them.
inline Expr low_word(Expr wide) { return wide.resize_unsigned(Type::i32); }
inline Expr high_word(Expr wide) { return low_word(wide >> 32U); }
Expr join_words(Expr low, Expr high);
// Computes the high 64 bits of the product.
Expr wide_high_product(Expr a, Expr b, Signedness sign);
// `op` is bit_count, bit_reverse, leading_zeros or trailing_zeros.
Expr wide_bit_operation(Op op, Expr wide);

}  // namespace lanewise::maths
