// The coefficients of exp2, log2 and the sine are minimax fits, weighted for the result's relative error.

#include "maths/approximate.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "maths/floats.h"

namespace lanewise::maths::approximate {
namespace {

using std::numbers::pi;

// For smaller arguments, the usual formulas of the hyperbolic functions lose precision by subtracting nearly equal
// numbers, so the first few terms of their Taylor series are used instead.
constexpr double kSmall = 0.125;
// Above this, x * x + 1 rounds to x * x.
constexpr double kLarge = 0x1p12;

// Computes x + x^3 * (a + b * x^2 + ...) for the coefficients a, b and so on.
Expr odd_series(Expr x, std::initializer_list<double> coefficients) {
  const Expr square = x * x;
  return fma(x * square, polynomial(square, coefficients), x);
}

// Computes e^x / 2 for sinh and cosh. It overflows as soon as e^x does, slightly before the true result would. Vulkan
// allows that, because it defines the precision of both by their formulas in exp.
Expr half_exp(Expr x) { return 0.5 * exp(x); }

// Computes log(x + sqrt(x * x + sign)).
Expr area(Expr x, double sign) {
  const Expr is_large = kLarge < x;
  const Expr root = sqrt(sign > 0 ? (x * x) + 1 : (x - 1) * (x + 1));
  return log(select(is_large, x, x + root)) + select(is_large, std::numbers::ln2, x.number(0));
}

// Clamps `x`. Unlike fmin and fmax, this lets a NaN through.
Expr limit(Expr x, double low, double high) {
  const Expr raised = select(x < low, low, x);
  return select(high < raised, high, raised);
}

// Computes sin(x - turns * pi), negated if `parity` is odd.
Expr reduced_sine(Expr x, Expr turns, Expr parity) {
  // Pi is split into three parts. The first two have so few digits that their products with `turns` are exact, so the
  // result is accurate even if the target splits an fma into a product and a sum.
  constexpr std::array kPartsOfPi = {3.140625, 9.67502593994140625e-4, 1.509957990978376432e-7};
  constexpr std::array kOverSquares = {-0.166666601, 0.00833307878, -0.000198103513, 2.60710683e-06};
  Expr angle = x;
  for (const double part : kPartsOfPi) angle = fma(turns, x.number(-part), angle);
  const Expr square = angle * angle;
  const Expr sine = limit(fma(angle * square, polynomial(square, kOverSquares), angle), -1, 1);
  return (sine.as_integer() ^ ((parity + kShifter).as_integer() << 31U)).as(Type::f32);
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

Expr exp2_polynomial(Expr x) {
  constexpr std::array kOnUnitInterval = {1.0,           0.693147044,   0.240229306,   0.0554852807,
                                          0.00967545143, 0.00124678479, 0.000216129092};
  const Expr limited = limit(x, -127, 128);
  const Expr whole = limited.apply(Op::floor);
  const Expr scale = ((whole + (kShifter + 127)).as_integer() << kMantissaBits).as(Type::f32);
  return polynomial(limited - whole, kOnUnitInterval) * scale;
}

Expr log2_polynomial(Expr x) {
  // These approximate log2(1 + f) / f, for 1 + f between the square roots of 1/2 and 2.
  constexpr std::array kAroundOne = {1.44269504,   -0.721347352, 0.480898241,  -0.360696649, 0.288567407,
                                     -0.239617407, 0.204600647,  -0.191062747, 0.18617478,   -0.109949351};
  const auto [f, exponent] = reduce_for_logarithm(x);
  const Expr normal = fma(f, polynomial(f, kAroundOne), exponent.convert(Op::s_to_f, Type::f32));
  const Expr low = select(x < 0, std::nan(""), x.number(-kInfinity));
  return select(x < std::numeric_limits<float>::min(), low, select(x < kInfinity, normal, x));
}

Expr sin_polynomial(Expr x) {
  const Expr turns = (x * std::numbers::inv_pi).apply(Op::round_even);
  return reduced_sine(x, turns, turns);
}

Expr cos_polynomial(Expr x) {
  const Expr turns = (x * std::numbers::inv_pi).apply(Op::floor);
  return reduced_sine(x, turns + 0.5, turns + 1);
}

}  // namespace lanewise::maths::approximate
