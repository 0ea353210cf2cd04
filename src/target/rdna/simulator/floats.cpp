// Vector float arithmetic. The transcendental functions are more accurate than the hardware's, but they take their
// arguments in the same units and flush denormals in the same cases.

#include <numbers>

#include "target/machine/simulation/floats.h"
#include "target/rdna/simulator/lanes.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;

template <class T>
using BinaryByMode = T(T, T, Context);
template <class T>
using TernaryByMode = T(T, T, T, Context);

template <template <class> class Signature, class F>
void add_widths(SemanticsTable& table, Opcode f16, Opcode f32, F function) {
  table[f16] = each<Signature<Half>>(function);
  table[f32] = each<Signature<float>>(function);
}

template <template <class> class Signature, class F>
void add_widths(SemanticsTable& table, Opcode f16, Opcode f32, Opcode f64, F function) {
  add_widths<Signature>(table, f16, f32, function);
  table[f64] = each<Signature<double>>(function);
}

void add_arithmetic(SemanticsTable& table) {
  add_widths<Binary>(table, v_add_f16, v_add_f32, v_add_f64, std::plus());
  add_widths<Binary>(table, v_mul_f16, v_mul_f32, v_mul_f64, std::multiplies());
  add_widths<Binary>(table, v_sub_f16, v_sub_f32, std::minus());
  add_widths<Binary>(table, v_subrev_f16, v_subrev_f32, [](auto a, auto b) { return b - a; });
  add_widths<Ternary>(table, v_fma_f16, v_fma_f32, v_fma_f64, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  for (const Opcode opcode : {v_fmac_f16, v_fmamk_f16, v_fmaak_f16}) table[opcode] = table[v_fma_f16];
  for (const Opcode opcode : {v_fmac_f32, v_fmamk_f32, v_fmaak_f32}) table[opcode] = table[v_fma_f32];

  const auto unfused = [](float a, float b, float c) {
    const float product = a * b;
    return (std::fpclassify(product) == FP_SUBNORMAL ? std::copysign(0.0F, product) : product) + c;
  };
  for (const Opcode opcode : {v_mad_f32, v_mac_f32, v_madmk_f32, v_madak_f32})
    table[opcode] = each(unfused, Denormals::flushed);
}

template <class T>
T lower(T a, T b, const Context& at) {
  return extremum(a, b, true, at.pass.mode.is_ieee());
}

template <class T>
T higher(T a, T b, const Context& at) {
  return extremum(a, b, false, at.pass.mode.is_ieee());
}

void add_extrema(SemanticsTable& table) {
  add_widths<BinaryByMode>(table, v_min_f16, v_min_f32, v_min_f64,
                           [](auto a, auto b, Context at) { return lower(a, b, at); });
  add_widths<BinaryByMode>(table, v_max_f16, v_max_f32, v_max_f64,
                           [](auto a, auto b, Context at) { return higher(a, b, at); });
  add_widths<TernaryByMode>(table, v_min3_f16, v_min3_f32,
                            [](auto a, auto b, auto c, Context at) { return lower(lower(a, b, at), c, at); });
  add_widths<TernaryByMode>(table, v_max3_f16, v_max3_f32,
                            [](auto a, auto b, auto c, Context at) { return higher(higher(a, b, at), c, at); });
  add_widths<TernaryByMode>(table, v_minmax_f16, v_minmax_f32,
                            [](auto a, auto b, auto c, Context at) { return higher(lower(a, b, at), c, at); });
  add_widths<TernaryByMode>(table, v_maxmin_f16, v_maxmin_f32,
                            [](auto a, auto b, auto c, Context at) { return lower(higher(a, b, at), c, at); });
  add_widths<TernaryByMode>(table, v_med3_f16, v_med3_f32, [](auto a, auto b, auto c, Context at) {
    if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return lower(lower(a, b, at), c, at);
    return higher(lower(a, b, at), lower(higher(a, b, at), c, at), at);
  });
}

template <class T>
T fraction(T a, T below_one) {
  return std::min(a - std::floor(a), below_one);
}

template <class T>
int exponent_of(T a) {
  int exponent = 0;
  if (std::isfinite(a)) std::frexp(a, &exponent);
  return exponent;
}

void add_parts(SemanticsTable& table) {
  add_widths<Unary>(table, v_trunc_f16, v_trunc_f32, v_trunc_f64, [](auto a) { return std::trunc(a); });
  add_widths<Unary>(table, v_ceil_f16, v_ceil_f32, v_ceil_f64, [](auto a) { return std::ceil(a); });
  add_widths<Unary>(table, v_floor_f16, v_floor_f32, v_floor_f64, [](auto a) { return std::floor(a); });
  add_widths<Unary>(table, v_rndne_f16, v_rndne_f32, v_rndne_f64, [](double a) { return roundeven(a); });
  add_widths<Unary>(table, v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64,
                    [](auto a) { return std::ldexp(a, -exponent_of(a)); });
  table.add({
      {v_fract_f16, each<Unary<Half>>([](double a) { return fraction(a, 0x1.ffcp-1); })},
      {v_fract_f32, each([](float a) { return fraction(a, 0x1.fffffep-1F); })},
      {v_fract_f64, each([](double a) { return fraction(a, 0x1.fffffffffffffp-1); })},
      {v_frexp_exp_i16_f16, each<int16_t(Half)>([](double a) { return exponent_of(a); })},
      {v_frexp_exp_i32_f32, each([](float a) { return exponent_of(a); })},
      {v_frexp_exp_i32_f64, each([](double a) { return exponent_of(a); })},
      // The exponent is clamped so that the double neither overflows nor underflows before it is rounded to a half.
      {v_ldexp_f16, each<Half(Half, int16_t)>([](double a, int by) { return std::ldexp(a, std::clamp(by, -99, 99)); })},
      {v_ldexp_f32, each([](float a, int32_t by) { return std::ldexp(a, by); })},
      {v_ldexp_f64, each([](double a, int32_t by) { return std::ldexp(a, by); })},
  });
}

double sine_of_turns(double turns) {
  if (turns == 0) return turns;
  // The angle is reduced to within a quarter turn of 0 without rounding, so a multiple of half a turn gives exactly 0.
  const double reduced = std::remainder(turns, 1.0);
  const double folded = std::abs(reduced) > 0.25 ? std::copysign(0.5, reduced) - reduced : reduced;
  return std::sin(2 * std::numbers::pi * folded);
}

// Clears the low 29 bits of a double. The hardware's reciprocals and square roots of doubles are accurate only to 2^29
// ULP, so code that fails to refine them should get inexact results here too.
double approximate(double value) { return std::bit_cast<double>(std::bit_cast<uint64_t>(value) & ~low_bits(29)); }

template <class F>
void add_transcendental(SemanticsTable& table, Opcode f16, Opcode f32, Denormals f32_denormals, F function) {
  table[f16] = each<Unary<Half>>(function);
  table[f32] = each<Unary<float>>(function, f32_denormals);
}

void add_transcendentals(SemanticsTable& table) {
  using enum Denormals;
  add_transcendental(table, v_rcp_f16, v_rcp_f32, flushed, [](double a) { return 1 / a; });
  add_transcendental(table, v_sqrt_f16, v_sqrt_f32, flushed, [](double a) { return std::sqrt(a); });
  add_transcendental(table, v_rsq_f16, v_rsq_f32, flushed, [](double a) { return 1 / std::sqrt(a); });
  add_transcendental(table, v_exp_f16, v_exp_f32, flushed, [](double a) { return std::exp2(a); });
  add_transcendental(table, v_log_f16, v_log_f32, flushed, [](double a) { return std::log2(a); });
  add_transcendental(table, v_sin_f16, v_sin_f32, by_mode, [](double a) { return sine_of_turns(a); });
  add_transcendental(table, v_cos_f16, v_cos_f32, by_mode,
                     [](double a) { return sine_of_turns(0.25 - std::abs(std::remainder(a, 1.0))); });
  table.add({
      {v_rcp_iflag_f32, table[v_rcp_f32]},
      {v_rcp_f64, each([](double a) { return approximate(1 / a); })},
      {v_sqrt_f64, each([](double a) { return approximate(std::sqrt(a)); })},
      {v_rsq_f64, each([](double a) { return approximate(1 / std::sqrt(a)); })},
  });
}

}  // namespace

void add_floats(SemanticsTable& table) {
  add_arithmetic(table);
  add_extrema(table);
  add_parts(table);
  add_transcendentals(table);
}

}  // namespace lanewise::rdna::sim
