// The functions whose floats and halves are best computed in doubles, and how a target without those computes them.
// The polynomials are Chebyshev fits, but for Stirling's series.

#include <cmath>
#include <numbers>

#include "spirv/read/extended/exact.h"
#include "spirv/read/extended/maths.h"

namespace lanewise::spirv::maths {
namespace {

using C = const Components&;
using std::numbers::pi;

// The operands, with the floats among them in the type to compute in.
Components widened(const Translator& translator, C c) {
  const bool in_double = translator.context.options.capabilities.has_doubles || c[0].type() == Type::f64;
  Components wide{c.operands, in_double ? Type::f64 : Type::f32};
  for (Expr& operand : wide.operands) {
    if (is_float(operand.type())) operand = operand.convert(Op::fconvert, wide.result);
  }
  return wide;
}

Expr double_or_single(Translator& translator, C c, std::string_view name, const Function& single) {
  const Components wide = widened(translator, c);
  return (wide.result == Type::f64 ? library(name) : single)(translator, wide).convert(Op::fconvert, c.result);
}

Expr apply(Expr (*function)(Translator&, C), Translator& translator, Expr x) {
  return function(translator, {{x}, x.type()});
}

Expr single_erfc(Translator& translator, C c) {
  // (1 + 2a) e^(a^2) erfc(a), in (a - 2) / (a + 2)
  constexpr std::array kScaled = {1.27697838,     -0.0927639632, -0.166030434,  0.164055199,    -0.0542138765,
                                  -0.00806206843, 0.00866199835, 0.00132876772, -0.00126063436, -0.000422515472};
  translator.out.set_exact(true);
  const Expr a = abs(limit(c[0], 10.2));
  const Expr square = a * a;
  const Expr lost = fma(a, a, -square);
  const Expr scaled = polynomial((a - 2) / (a + 2), kScaled) / fma(a, a.number(2), a.number(1));
  const Expr result = fma(-lost, scaled, scaled) * apply(exp, translator, -square);
  return select(equal(a, 0), 1, select(c[0] < 0, 2 - result, result));
}

// The whole part of the exponent's quotient stays out of the exponential, where its size would cost digits.
Expr single_rootn(Translator& translator, C c) {
  const Expr x = c[0];
  const Expr n = c[1].convert(Op::s_to_f, Type::f32);
  const auto [fraction, whole_exponent] = elementary::frexp(abs(x));
  const Expr exponent = whole_exponent.convert(Op::s_to_f, Type::f32);
  const Expr whole = (exponent / n).apply(Op::round_even);
  const Expr rest = (fma(-whole, n, exponent) + apply(log2, translator, fraction)) / n;
  const Expr ordinary = elementary::ldexp(apply(exp2, translator, rest), whole.convert(Op::f_to_s, Type::i32));
  const Expr at_end = select(equal(equal(x, 0), 0 < n), 0, x.number(kInfinity));
  const Expr magnitude = select(equal(x, 0) | equal(abs(x), kInfinity), at_end, select(equal(n, 1), abs(x), ordinary));
  const Expr is_odd = differs(c[1] & 1, 0);
  return select(is_odd, copy_sign(magnitude, x), select(equal(n, 0) | (x < 0), std::nan(""), magnitude));
}

// a!, as a product whose factors do not overflow.
struct Factorial {
  Expr first;
  Expr second;
};

constexpr int kLeastForStirling = 12;

Expr small_factorial(Expr a) {
  // 1 / r! for r between -1/2 and 1/2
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

// What the logarithm of Stirling's formula lacks.
Expr stirling_series(Expr a) {
  constexpr std::array kSeries = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                  1.0 / 1188, -691.0 / 360360, 1.0 / 156};
  return polynomial(1 / (a * a), kSeries) / a;
}

Factorial large_factorial(Translator& translator, Expr a) {
  const Expr correction = apply(exp, translator, stirling_series(a));
  const Expr root = call_library(translator, "pow", {a, 0.5 * a})[0];
  return {root * apply(exp, translator, -a) * sqrt((2 * pi) * a) * correction, root};
}

// x! / x, and by the reflection formula for a negative x.
Expr gamma(Translator& translator, Expr x) {
  // Past this, the result has overflowed or underflowed.
  const Expr a = abs(limit(x, x.type() == Type::f64 ? 200 : 44));
  const Expr is_small = a < kLeastForStirling;
  const Factorial large = large_factorial(translator, a);
  const Expr first = select(is_small, small_factorial(a), large.first);
  const Expr second = select(is_small, 1, large.second);
  const Expr reflected = pi / (apply(sinpi, translator, x) * first) / second;
  const Expr is_pole = (x < 0) & equal(x, x.apply(Op::trunc));
  return select(is_pole, std::nan(""), select(is_negative(x), reflected, first / a * second));
}

// With gamma's sign. As there, gamma is |x|! over x, or one over that for a negative x, with sinpi(x) / pi for x.
Leaves single_log_gamma(Translator& translator, Expr x) {
  const Expr a = abs(x);
  const Expr sine = apply(sinpi, translator, x);
  const Expr is_reflected = x < -0x1p-30;
  const Expr is_moderate = (0x1p-30 < a) & (a < kLeastForStirling);
  // Near the zeros of the result, two logarithms would cancel, so there is only one.
  const Expr factorial = select(is_moderate, small_factorial(a), 1);
  const Expr inverse = select(is_reflected, abs(sine) * (1 / pi) * factorial, a / factorial);
  const Expr log_a = apply(log, translator, a);
  const Expr stirling = fma(a, log_a - 1, (0.5 * (log_a + std::log(2 * pi))) + stirling_series(a));
  const Expr large = select(a < kLeastForStirling, 0, select(is_reflected, -stirling, stirling));
  const Expr is_infinite = equal(a, kInfinity) | equal(inverse, 0);
  return {select(is_infinite, kInfinity, large - apply(log, translator, inverse)),
          select(is_negative(x) & is_negative(sine), -1, translator.i32(1))};
}

}  // namespace

Expr erfc(Translator& translator, C c) { return double_or_single(translator, c, "erfc", single_erfc); }
Expr rootn(Translator& translator, C c) { return double_or_single(translator, c, "rootn", single_rootn); }

Expr fmod(Translator& translator, C c) {
  return double_or_single(translator, c, "fmod",
                          [](Translator&, C wide) { return exact::remainders(wide[0], wide[1]).toward_zero; });
}

Expr remainder(Translator& translator, C c) {
  return double_or_single(translator, c, "remainder",
                          [](Translator&, C wide) { return exact::remainders(wide[0], wide[1]).to_nearest; });
}

Leaves remquo(Translator& translator, const Leaves& operands, Type second) {
  const Components wide = widened(translator, {operands});
  const Type type = operands[0].type();
  if (wide.result == Type::f64) {
    const Leaves both = call_library(translator, "remquo", wide.operands, second);
    return {both[0].convert(Op::fconvert, type), both[1]};
  }
  const exact::Remainders remainders = exact::remainders(wide[0], wide[1]);
  return {remainders.to_nearest.convert(Op::fconvert, type), remainders.quotient};
}

Expr tgamma(Translator& translator, C c) {
  return gamma(translator, widened(translator, c)[0]).convert(Op::fconvert, c.result);
}

Expr lgamma(Translator& translator, C c) { return lgamma_r(translator, c.operands, Type::i32)[0]; }

Leaves lgamma_r(Translator& translator, const Leaves& operands, Type second) {
  const Expr x = widened(translator, {operands})[0];
  const Leaves both =
      x.type() == Type::f64 ? call_library(translator, "lgamma_r", {x}, second) : single_log_gamma(translator, x);
  return {both[0].convert(Op::fconvert, operands[0].type()), both[1]};
}

}  // namespace lanewise::spirv::maths
