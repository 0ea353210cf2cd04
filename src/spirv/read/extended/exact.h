// OpenCL's functions that are short, but must be right for every float: subnormals, infinities and signed zeros too.
#pragma once

#include "spirv/read/extended/elementary.h"
#include "spirv/read/leaves.h"

namespace lanewise::exact {

using spirv::Leaves;

Expr round(Expr x);
Expr ilogb(Expr x);
Expr logb(Expr x);
Expr next_after(Expr x, Expr toward);
elementary::Decomposed fract(Expr x);

// Of f32. The remainders have the dividend's sign, until the quotient is rounded up.
struct Remainders {
  Expr toward_zero;
  Expr to_nearest;
  Expr quotient;  // the low seven bits of the nearest, with its sign
};
Remainders remainders(Expr x, Expr y);

// These neither overflow nor underflow on the way.
Expr length(const Leaves& vector);
Leaves normalize(const Leaves& vector);

}  // namespace lanewise::exact
