// These functions take floats apart, or round them. Their results are exact for every float, including subnormals,
// infinities and signed zeros. Those with names from C's <math.h> mean the same here, and every exponent is an i32.
#pragma once

#include "ir/expression.h"

namespace lanewise::maths {

inline constexpr unsigned kMantissaBits = 23;  // of an f32
// Adding this to an f32 below 2^22 rounds it to a whole number, and leaves that number in the low bits of the sum.
inline constexpr double kShifter = 0x1.8p23;

// Holds the two results of a function that splits a float.
struct Decomposed {
  Expr fraction;
  Expr rest;  // the exponent, or the whole part
};

Expr smallest_normal(Expr like);
Expr ldexp(Expr x, Expr exponent);
Decomposed frexp(Expr x);
Decomposed modf(Expr x);
// Splits x into floor(x) and a fraction that is always below 1.
Decomposed fract(Expr x);
Expr round(Expr x);
Expr ilogb(Expr x);
Expr logb(Expr x);
Expr next_after(Expr x, Expr toward);
// Gives 1 or -1 by the sign of x. A zero or a NaN is returned as it is.
Expr sign(Expr x);

// Splits a positive, normal f32 into 2^rest * (1 + fraction), with 1 + fraction between the square roots of 1/2 and 2.
// Every logarithm starts with this step.
Decomposed reduce_for_logarithm(Expr x);

// Holds what is left of x / y for each way of rounding the quotient.
struct Remainders {
  Expr toward_zero;  // C's fmod
  Expr to_nearest;   // C's remainder
  Expr quotient;     // the low seven bits of the nearest quotient, with its sign
};
// Computes the exact remainders of x / y. Both operands must be f32.
Remainders remainders(Expr x, Expr y);

}  // namespace lanewise::maths
