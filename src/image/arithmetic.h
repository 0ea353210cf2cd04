// These small formulas are shared by the code for texels and for sampling.
#pragma once

#include "maths/vectors.h"

namespace lanewise::image {

inline Expr to_float(Expr integer) { return integer.convert(Op::s_to_f, Type::f32); }
inline Expr to_integer(Expr whole) { return whole.convert(Op::f_to_s, Type::i32); }
inline Expr clamp_index(Expr index, Expr count) { return index.apply(Op::smin, count - 1).apply(Op::smax, 0); }

// Emits a product that is never fused with a later sum.
Expr rounded_product(Expr a, Expr b);
// Rounds a float to an i32. This is cheaper than a conversion, but is right only for magnitudes below 2^22.
Expr nearest_small_integer(Expr x);

}  // namespace lanewise::image
