// The functions in this file are best computed in doubles, even for floats and halves. Each also has a formula in
// floats, for a target that has no doubles. Apart from Stirling's series, the polynomials are Chebyshev fits.

#include <cmath>
#include <numbers>

#include "maths/precise.h"

namespace lanewise::maths::precise {
namespace {

using std::numbers::pi;

// Converts x to the widest float that the target can compute in.
Expr widened(const Library& library, Expr x) {
  return x.convert(Op::fconvert, library.has_doubles || x.type() == Type::f64 ? Type::f64 : Type::f32);
}

// Computes one of the two remainders, which libclc knows by `name`.
Expr remainder_of(const Library& library, Expr x, Expr y, std::string_view name, Expr Remainders::* which) {
  const Exprs wide = {widened(library, x), widened(library, y)};
  const Expr result = wide[0].type() == Type::f64 ? library.call(name, wide) : remainders(wide[0], wide[1]).*which;
  return result.convert(Op::fconvert, x.type());
}

Expr single_erfc(const Library& library, Expr x) {
  // These approximate (1 + 2a) e^(a^2) erfc(a) as a polynomial in (a - 2) / (a + 2).
  constexpr std::array kScaled = {1.27697838,     -0.0927639632, -0.166030434,  0.164055199,    -0.0542138765,
                                  -0.00806206843, 0.00866199835, 0.00132876772, -0.00126063436, -0.000422515472};
  x.builder().set_exact(true);
  const Expr a = abs(limit(x, 10.2));
  const Expr square = a * a;
  const Expr lost = fma(a, a, -square);
  const Expr scaled = polynomial((a - 2) / (a + 2), kScaled) / fma(a, a.number(2), a.number(1));
  const Expr result = fma(-lost, scaled, scaled) * exp(library, -square);
  return select(equal(a, 0), 1, select(x < 0, 2 - result, result));
}

// Computes the nth root of an f32 as 2^(log2(|x|) / n). The whole part of that power is applied by ldexp, and only the
// small remainder goes through exp2, where a large argument would lose precision.
Expr single_rootn(const Library& library, Expr x, Expr degree) {
  const Expr n = degree.convert(Op::s_to_f, Type::f32);
  const auto [fraction, whole_exponent] = frexp(abs(x));
  const Expr exponent = whole_exponent.convert(Op::s_to_f, Type::f32);
  const Expr whole = (exponent / n).apply(Op::round_even);
  const Expr rest = (fma(-whole, n, exponent) + log2(library, fraction)) / n;
  const Expr ordinary = ldexp(exp2(library, rest), whole.convert(Op::f_to_s, Type::i32));
  const Expr at_end = select(equal(equal(x, 0), 0 < n), 0, x.number(kInfinity));
  const Expr magnitude = select(equal(x, 0) | equal(abs(x), kInfinity), at_end, select(equal(n, 1), abs(x), ordinary));
  const Expr is_odd = differs(degree & 1, 0);
  return select(is_odd, copy_sign(magnitude, x), select(equal(n, 0) | (x < 0), std::nan(""), magnitude));
}

// Holds a factorial as two factors, neither of which overflows.
struct Factorial {
  Expr first;
  Expr second;
};

constexpr int kLeastForStirling = 12;

Expr small_factorial(Expr a) {
  // These approximate 1 / r!, for r between -1/2 and 1/2.
  constexpr std::array kReciprocal = {1.0,
                                      0.577215664901532861,
                                      -0.655878071520253881,
                                      -0.0420026350340955152,
                                      0.166538611382291513,
                                      -0.0421977345555208391,
                                      -0.00962197152787898986,
                                      0.00721894324591107178,
                                      -0.00116516759179449747,
                                      -0.000215241662294676544,
                                      0.000128050281372269919,
                                      -0.0000201349556850396013,
                                      -1.25048479649271597e-6,
                                      1.13350454806267928e-6,
                                      -2.05675043456825508e-7,
                                      4.93958013352384947e-9,
                                      5.10414984171632762e-9};
  const Expr whole = a.apply(Op::round_even);
  Expr product = a.number(1);
  for (int i = 0; i < kLeastForStirling; ++i) product = select(i < whole, product * (a - i), product);
  return product / polynomial(a - whole, kReciprocal);
}

// Computes the difference between log(a!) and the logarithm of Stirling's formula.
Expr stirling_series(Expr a) {
  constexpr std::array kSeries = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                  1.0 / 1188, -691.0 / 360360, 1.0 / 156};
  return polynomial(1 / (a * a), kSeries) / a;
}

Factorial large_factorial(const Library& library, Expr a) {
  const Expr correction = exp(library, stirling_series(a));
  const Expr root = library.call("pow", {a, 0.5 * a});
  return {root * exp(library, -a) * sqrt((2 * pi) * a) * correction, root};
}

// Computes gamma as x! / x, or by the reflection formula if x is negative.
Expr gamma(const Library& library, Expr x) {
  // The magnitude of x is clamped to a limit at which gamma has already overflowed, or underflowed if x is negative.
  const Expr a = abs(limit(x, x.type() == Type::f64 ? 200 : 44));
  const Expr is_small = a < kLeastForStirling;
  const Factorial large = large_factorial(library, a);
  const Expr first = select(is_small, small_factorial(a), large.first);
  const Expr second = select(is_small, 1, large.second);
  const Expr reflected = pi / (sinpi(library, x) * first) / second;
  const Expr is_pole = (x < 0) & equal(x, x.apply(Op::trunc));
  return select(is_pole, std::nan(""), select(is_negative(x), reflected, first / a * second));
}

// Returns log |gamma(x)| and the sign of gamma(x). It starts from the same two formulas as gamma().
Exprs single_log_gamma(const Library& library, Expr x) {
  const Expr a = abs(x);
  const Expr sine = sinpi(library, x);
  const Expr is_reflected = x < -0x1p-30;
  const Expr is_moderate = (0x1p-30 < a) & (a < kLeastForStirling);
  // For moderate x, this takes one logarithm of a quotient. A difference of two logarithms would lose precision where
  // the result is near 0.
  const Expr factorial = select(is_moderate, small_factorial(a), 1);
  const Expr inverse = select(is_reflected, abs(sine) * (1 / pi) * factorial, a / factorial);
  const Expr log_a = log(library, a);
  const Expr stirling = fma(a, log_a - 1, (0.5 * (log_a + std::log(2 * pi))) + stirling_series(a));
  const Expr large = select(a < kLeastForStirling, 0, select(is_reflected, -stirling, stirling));
  const Expr is_infinite = equal(a, kInfinity) | equal(inverse, 0);
  return {select(is_infinite, kInfinity, large - log(library, inverse)),
          select(is_negative(x) & is_negative(sine), -1, x.with(x.builder().i32(1)))};
}

}  // namespace

Expr erfc(const Library& library, Expr x) {
  const Expr wide = widened(library, x);
  const Expr result = wide.type() == Type::f64 ? library.call("erfc", {wide}) : single_erfc(library, wide);
  return result.convert(Op::fconvert, x.type());
}

Expr rootn(const Library& library, Expr x, Expr n) {
  const Expr wide = widened(library, x);
  const Expr result = wide.type() == Type::f64 ? library.call("rootn", {wide, n}) : single_rootn(library, wide, n);
  return result.convert(Op::fconvert, x.type());
}

Expr fmod(const Library& library, Expr x, Expr y) {
  return remainder_of(library, x, y, "fmod", &Remainders::toward_zero);
}

Expr remainder(const Library& library, Expr x, Expr y) {
  return remainder_of(library, x, y, "remainder", &Remainders::to_nearest);
}

Exprs remquo(const Library& library, Expr x, Expr y) {
  const Exprs wide = {widened(library, x), widened(library, y)};
  if (wide[0].type() == Type::f64) {
    const Exprs both = library.emit_call("remquo", wide, Type::i32);
    return {both[0].convert(Op::fconvert, x.type()), both[1]};
  }
  const Remainders all = remainders(wide[0], wide[1]);
  return {all.to_nearest.convert(Op::fconvert, x.type()), all.quotient};
}

Expr tgamma(const Library& library, Expr x) {
  return gamma(library, widened(library, x)).convert(Op::fconvert, x.type());
}

Exprs lgamma_r(const Library& library, Expr x) {
  const Expr wide = widened(library, x);
  const Exprs both =
      wide.type() == Type::f64 ? library.emit_call("lgamma_r", {wide}, Type::i32) : single_log_gamma(library, wide);
  return {both[0].convert(Op::fconvert, x.type()), both[1]};
}

}  // namespace lanewise::maths::precise
