// Small formulas that the code for texels and sampling has in common.
#pragma once

#include <span>

#include "ir/expression.h"

namespace lanewise::format {

inline Expr to_float(Expr integer) { return integer.convert(Op::s_to_f, Type::f32); }
inline Expr to_integer(Expr whole) { return whole.convert(Op::f_to_s, Type::i32); }
inline Expr clamp_index(Expr index, Expr count) { return index.apply(Op::smin, count - 1).apply(Op::smax, 0); }

// The last, if the index is past it.
Expr choose(std::span<const Expr> values, Expr index);
// It is not fused with a sum.
Expr rounded_product(Expr a, Expr b);
// Cheaper than a conversion, but right only below 2^22.
Expr nearest_small_integer(Expr x);

}  // namespace lanewise::format
