// OpenCL's functions that are short, but must be right for every float: subnormals, infinities and signed zeros too.
#pragma once

#include <vector>

#include "frontend/spirv/elementary.h"

namespace lanewise::exact {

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
Expr length(const std::vector<Expr>& vector);
std::vector<Expr> normalize(const std::vector<Expr>& vector);

}  // namespace lanewise::exact
