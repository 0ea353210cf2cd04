// Builds the elementary functions from the few that the IR has.
#pragma once

#include "ir/expression.h"

namespace lanewise::elementary {

// These work on f32.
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

// These work on any type of float. Exponents are i32.
Expr smallest_normal(Expr like);
Expr ldexp(Expr x, Expr exponent);
struct Decomposed {
  Expr fraction;
  Expr rest;  // the exponent, or the whole part
};
Decomposed frexp(Expr x);
Decomposed modf(Expr x);

}  // namespace lanewise::elementary
