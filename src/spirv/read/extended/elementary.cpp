#include "spirv/read/extended/elementary.h"

#include <numbers>

#include "support/bits.h"

namespace lanewise::elementary {
namespace {

using std::numbers::pi;

// Below this, the textbook formulas of the hyperbolic functions cancel, and three terms of their series suffice.
constexpr double kSmall = 0.125;
// Above this, x * x + 1 rounds to x * x.
constexpr double kLarge = 0x1p12;

// Computes x + x^3 * (a + b * x^2 + ...) for the coefficients a, b and so on.
Expr odd_series(Expr x, std::initializer_list<double> coefficients) {
  const Expr square = x * x;
  return fma(x * square, polynomial(square, coefficients), x);
}

// Vulkan defines sinh and cosh by exp, so they overflow where it does: a little before their true values would.
Expr half_exp(Expr x) { return 0.5 * exp(x); }

// Computes log(x + sqrt(x * x + sign)).
Expr area(Expr x, double sign) {
  const Expr is_large = kLarge < x;
  const Expr root = sqrt(sign > 0 ? (x * x) + 1 : (x - 1) * (x + 1));
  return log(select(is_large, x, x + root)) + select(is_large, std::numbers::ln2, x.number(0));
}

unsigned mantissa_bits(Type type) { return type == Type::f64 ? 52 : 23; }
int bias(Type type) { return type == Type::f64 ? 1023 : 127; }

Expr power_of_two(Expr exponent, Type type) {
  return ((exponent + bias(type)).resize_unsigned(integer_type(bit_width(type))) << mantissa_bits(type)).as(type);
}

}  // namespace

Expr exp(Expr x) { return (x * std::numbers::log2e).apply(Op::exp2); }
Expr log(Expr x) { return x.apply(Op::log2) * std::numbers::ln2; }
Expr pow(Expr x, Expr y) { return (y * x.apply(Op::log2)).apply(Op::exp2); }
Expr tan(Expr x) { return x.apply(Op::sin) / x.apply(Op::cos); }
Expr asin(Expr x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
Expr acos(Expr x) { return atan2(sqrt((1 - x) * (1 + x)), x); }
Expr atan(Expr x) { return atan2(x, x.number(1)); }

Expr atan2(Expr y, Expr x) {
  const Expr is_steep = abs(x) < abs(y);
  const Expr ratio = select(is_steep, abs(x), abs(y)) / select(is_steep, abs(y), abs(x));
  const Expr on_diagonal = select(equal(y, 0), 0, y.number(1));
  // The coefficients are a minimax fit on [0, 1].
  const Expr octant = odd_series(
      select(equal(abs(x), abs(y)), on_diagonal, ratio),
      {-0.33333167, 0.199941372, -0.142142091, 0.106789401, -0.07580578, 0.0435535398, -0.0165811856, 0.00297459111});
  const Expr quadrant = select(is_steep, (pi / 2) - octant, octant);
  return copy_sign(select(is_negative(x), pi - quadrant, quadrant), y);
}

Expr sinh(Expr x) {
  const Expr half = half_exp(abs(x));
  return select(abs(x) < kSmall, odd_series(x, {1.0 / 6, 1.0 / 120}), copy_sign(half - (0.25 / half), x));
}

Expr cosh(Expr x) {
  const Expr half = half_exp(abs(x));
  return half + (0.25 / half);
}

Expr tanh(Expr x) {
  const Expr magnitude = 1 - (2 / (exp(2 * abs(x)) + 1));
  return select(abs(x) < kSmall, odd_series(x, {-1.0 / 3, 2.0 / 15, -17.0 / 315}), copy_sign(magnitude, x));
}

Expr asinh(Expr x) {
  return select(abs(x) < kSmall, odd_series(x, {-1.0 / 6, 3.0 / 40, -15.0 / 336}), copy_sign(area(abs(x), 1), x));
}

Expr acosh(Expr x) { return area(x, -1); }

Expr atanh(Expr x) {
  return select(abs(x) < kSmall, odd_series(x, {1.0 / 3, 1.0 / 5, 1.0 / 7}), 0.5 * log((1 + x) / (1 - x)));
}

Expr smallest_normal(Expr like) {
  return like.bits(Bits{1} << (like.type() == Type::f16 ? 10 : mantissa_bits(like.type())));
}

Expr ldexp(Expr x, Expr exponent) {
  const Type type = x.type();
  if (type == Type::f16) return ldexp(x.convert(Op::fconvert, Type::f32), exponent).convert(Op::fconvert, type);
  // Three normal powers of two span the whole range. The odd part comes first, so that only the last step rounds.
  const int limit = bias(type) - 1;
  const Expr whole = clamp(exponent, -3 * limit, 3 * limit);
  const Expr last = clamp(whole, -limit, limit);
  const Expr middle = clamp(whole - last, -limit, limit);
  return x * power_of_two(whole - last - middle, type) * power_of_two(middle, type) * power_of_two(last, type);
}

Decomposed frexp(Expr x) {
  const Type type = x.type();
  if (type == Type::f16) {
    const auto [fraction, exponent] = frexp(x.convert(Op::fconvert, Type::f32));
    return {fraction.convert(Op::fconvert, type), exponent};
  }
  const unsigned digits = mantissa_bits(type);
  const Expr is_subnormal = abs(x) < smallest_normal(x);
  const Expr normal = select(is_subnormal, x * static_cast<double>(Bits{1} << digits), x);
  const Expr bits = normal.as_integer();
  const Expr biased = (abs(normal).as_integer() >> digits).resize_unsigned(Type::i32);
  const Expr exponent = select(is_subnormal, biased - digits, biased) - (bias(type) - 1);
  const Expr fraction = (bits & bits.bits(sign_bit(type) | low_bits(digits))) | x.number(0.5).as_integer();
  const Expr is_ordinary = (0 < abs(x)) & (abs(x) < kInfinity);
  return {select(is_ordinary, fraction.as(type), x), select(is_ordinary, exponent, 0)};
}

Decomposed modf(Expr x) {
  const Expr whole = x.apply(Op::trunc);
  return {copy_sign(select(equal(x, whole), 0, x - whole), x), whole};
}

}  // namespace lanewise::elementary
