// These elementary functions of f32 are as precise as Vulkan requires, and also serve OpenCL's native_ functions.
#pragma once

#include "ir/expression.h"

namespace lanewise::maths::approximate {

// These are built on the IR's exp2, log2, sin and cos.
Expr exp(Expr x);
Expr log(Expr x);
Expr pow(Expr x, Expr y);
Expr tan(Expr x);
Expr asin(Expr x);
Expr acos(Expr x);
Expr atan(Expr x);
Expr atan2(Expr y, Expr x);
Expr sinh(Expr x);
Expr cosh(Expr x);
Expr tanh(Expr x);
Expr asinh(Expr x);
Expr acosh(Expr x);
Expr atanh(Expr x);

// These polynomials stand in for the IR's four operations on a target that lacks them. Subnormal results of exp2 and
// subnormal arguments of log2 count as 0, as Vulkan allows.
Expr exp2_polynomial(Expr x);
Expr log2_polynomial(Expr x);
Expr sin_polynomial(Expr x);
Expr cos_polynomial(Expr x);

}  // namespace lanewise::maths::approximate
