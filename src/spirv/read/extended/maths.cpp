// The polynomials are Chebyshev fits.

#include "spirv/read/extended/maths.h"

#include <limits>
#include <numbers>

namespace lanewise::spirv::maths {
namespace {

using C = const Components&;
using std::numbers::ln2;
using std::numbers::log2e;

constexpr unsigned kMantissaBits = 23;
// Products of an exponent with the first part are exact.
constexpr double kLn2High = 0.693359375;
constexpr double kLn2Low = ln2 - kLn2High;

Expr call(Translator& translator, std::string_view name, const Leaves& operands) {
  return call_library(translator, name, operands)[0];
}

Expr keep_zero(Expr x, Expr result) { return x.type() == Type::f64 ? select(equal(x, 0), x, result) : result; }

// The formula serves floats and halves, and libclc doubles.
Expr single_or_library(Translator& translator, C c, Expr (*formula)(Expr), std::string_view name) {
  if (c[0].type() == Type::f64) return call(translator, name, c.operands);
  translator.out.set_exact(false);
  return formula(c[0].convert(Op::fconvert, Type::f32)).convert(Op::fconvert, c.result);
}

// e^rest * 2^whole. Two factors span the exponents, and only the second product rounds.
Expr scaled_exponential(Expr rest, Expr whole, Expr underflows) {
  constexpr std::array kAroundZero = {1.0, 1.0, 0.5, 0.166665734, 0.0416665501, 0.00836377387, 0.00139269266};
  constexpr double kShifter = 0x1.8p23;  // adding it leaves a whole number in the low bits
  const Expr biased = (whole + (kShifter + 254)).as_integer();
  const Expr half = (biased >> 1U) << kMantissaBits;
  const Expr other_half = (biased << kMantissaBits) - half;
  // A product that underflows is slow on some processors, and one with 0 is not.
  return polynomial(rest, kAroundZero) * half.as(Type::f32) * select(underflows, 0, other_half.as(Type::f32));
}

Expr single_exp(Expr x) {
  const Expr limited = limit(x, 104);
  const Expr whole = (limited * log2e).apply(Op::round_even);
  const Expr rest = fma(whole, x.number(-kLn2Low), fma(whole, x.number(-kLn2High), limited));
  return scaled_exponential(rest, whole, x < -104);
}

Expr single_exp2(Expr x) {
  const Expr limited = limit(x, 150);
  const Expr whole = limited.apply(Op::round_even);
  return scaled_exponential((limited - whole) * ln2, whole, x < -150);
}

// x = 2^exponent * (1 + f), with 1 + f between the square roots of 1/2 and 2; log(1 + f) = f + tail.
struct Logarithm {
  Expr exponent;
  Expr f;
  Expr tail;
};

Logarithm logarithm_of(Expr x) {
  constexpr std::array kOverSquare = {-0.499999976, 0.3333333,    -0.250007812, 0.200012345, -0.166266456,
                                      0.14204856,   -0.131275557, 0.127226728,  -0.076736415};
  const Expr is_subnormal = x < std::numeric_limits<float>::min();
  const Expr bits = select(is_subnormal, x * 0x1p23, x).as_integer();
  const Expr exponent = shift_right_signed(bits - x.number(std::numbers::sqrt2 / 2).as_integer(), kMantissaBits);
  const Expr f = (bits - (exponent << kMantissaBits)).as(Type::f32) - 1;
  return {select(is_subnormal, exponent - kMantissaBits, exponent).convert(Op::s_to_f, Type::f32), f,
          f * f * polynomial(f, kOverSquare)};
}

Expr with_limits_of_log(Expr x, Expr ordinary) {
  return select(0 < x, select(x < kInfinity, ordinary, x), select(equal(x, 0), -kInfinity, x.number(std::nan(""))));
}

Expr single_log(Expr x) {
  const auto [exponent, f, tail] = logarithm_of(x);
  return with_limits_of_log(x, fma(exponent, x.number(kLn2High), f + fma(exponent, x.number(kLn2Low), tail)));
}

Expr single_log2(Expr x) {
  const auto [exponent, f, tail] = logarithm_of(x);
  return with_limits_of_log(x, exponent + (f + fma(f, x.number(log2e - 1), tail * log2e)));
}

}  // namespace

Expr limit(Expr x, double magnitude) { return select(magnitude < abs(x), copy_sign(x.number(magnitude), x), x); }

Function library(std::string_view name) {
  return [name](Translator& translator, C c) { return call(translator, name, c.operands); };
}

Function odd(std::string_view name) {
  return [name](Translator& translator, C c) { return keep_zero(c[0], call(translator, name, c.operands)); };
}

Expr exp(Translator& translator, C c) { return single_or_library(translator, c, single_exp, "exp"); }
Expr exp2(Translator& translator, C c) { return single_or_library(translator, c, single_exp2, "exp2"); }
Expr log(Translator& translator, C c) { return single_or_library(translator, c, single_log, "log"); }
Expr log2(Translator& translator, C c) { return single_or_library(translator, c, single_log2, "log2"); }

Expr sinpi(Translator& translator, C c) {
  const Expr result = call(translator, "sinpi", c.operands);
  return select(equal(result, 0), copy_sign(result, c[0]), result);
}

Expr cospi(Translator& translator, C c) {
  const Expr result = call(translator, "cospi", c.operands);
  return select(equal(result, 0), 0, result);
}

Expr tanpi(Translator& translator, C c) {
  const Expr result = call(translator, "tanpi", c.operands);
  const Expr half = 0.5 * c[0];
  const Expr is_even = equal(half, half.apply(Op::trunc));
  return select(equal(result, 0), copy_sign(result, select(is_even, c[0], -c[0])), result);
}

Leaves sincos(Translator& translator, const Leaves& operands, Type second) {
  const Leaves both = call_library(translator, "sincos", operands, second);
  return {keep_zero(operands[0], both[0]), both[1]};
}

}  // namespace lanewise::spirv::maths
