// The polynomials in this file are Chebyshev fits.

#include "maths/precise.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace lanewise::maths::precise {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

// ln 2 is split in two, so that the product of an exponent with the first part is exact.
constexpr double kLn2High = 0.693359375;
constexpr double kLn2Low = ln2 - kLn2High;

// Returns x if it is a zero of type f64, and otherwise `result`. For doubles, libclc's odd functions, such as sin, lose
// the sign of a zero argument.
Expr keep_zero(Expr x, Expr result) { return x.type() == Type::f64 ? select(equal(x, 0), x, result) : result; }

// Uses the formula for floats and halves, and libclc for doubles.
Expr single_or_library(const Library& library, Expr x, Expr (*formula)(Expr), std::string_view name) {
  if (x.type() == Type::f64) return library.call(name, {x});
  x.builder().set_exact(false);
  return formula(x.convert(Op::fconvert, Type::f32)).convert(Op::fconvert, x.type());
}

// Computes e^rest * 2^whole. 2^whole may not fit in an f32, so it is applied as two factors with half the exponent
// each. Only the product with the second factor can round.
Expr scaled_exponential(Expr rest, Expr whole, Expr underflows) {
  constexpr std::array kAroundZero = {1.0, 1.0, 0.5, 0.166665734, 0.0416665501, 0.00836377387, 0.00139269266};
  const Expr biased = (whole + (kShifter + 254)).as_integer();
  const Expr half = (biased >> 1U) << kMantissaBits;
  const Expr other_half = (biased << kMantissaBits) - half;
  // Where the result would underflow to 0, the last factor is 0 instead, because some processors are slow to underflow.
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

// Holds the parts of a logarithm, such that x = 2^exponent * (1 + f) and log(1 + f) = f + tail.
struct Logarithm {
  Expr exponent;
  Expr f;
  Expr tail;
};

Logarithm logarithm_of(Expr x) {
  constexpr std::array kOverSquare = {-0.499999976, 0.3333333,    -0.250007812, 0.200012345, -0.166266456,
                                      0.14204856,   -0.131275557, 0.127226728,  -0.076736415};
  const Expr is_subnormal = x < std::numeric_limits<float>::min();
  const auto [f, exponent] = reduce_for_logarithm(select(is_subnormal, x * 0x1p23, x));
  return {select(is_subnormal, exponent - kMantissaBits, exponent).convert(Op::s_to_f, Type::f32), f,
          f * f * polynomial(f, kOverSquare)};
}

// Gives `ordinary` for a positive, finite x, and otherwise what a logarithm gives at 0, below 0 and at infinity.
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

Expr call_odd(const Library& library, std::string_view name, Expr x) { return keep_zero(x, library.call(name, {x})); }

Expr exp(const Library& library, Expr x) { return single_or_library(library, x, single_exp, "exp"); }
Expr exp2(const Library& library, Expr x) { return single_or_library(library, x, single_exp2, "exp2"); }
Expr log(const Library& library, Expr x) { return single_or_library(library, x, single_log, "log"); }
Expr log2(const Library& library, Expr x) { return single_or_library(library, x, single_log2, "log2"); }

Expr sinpi(const Library& library, Expr x) {
  const Expr result = library.call("sinpi", {x});
  return select(equal(result, 0), copy_sign(result, x), result);
}

Expr cospi(const Library& library, Expr x) {
  const Expr result = library.call("cospi", {x});
  return select(equal(result, 0), 0, result);
}

Expr tanpi(const Library& library, Expr x) {
  const Expr result = library.call("tanpi", {x});
  const Expr half = 0.5 * x;
  const Expr is_even = equal(half, half.apply(Op::trunc));
  return select(equal(result, 0), copy_sign(result, select(is_even, x, -x)), result);
}

Exprs sincos(const Library& library, Expr x) {
  const Exprs both = library.emit_call("sincos", {x}, x.type());
  return {keep_zero(x, both[0]), both[1]};
}

}  // namespace lanewise::maths::precise
