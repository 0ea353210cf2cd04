// The three helpers of correctly rounded division: scale the operands away from the ends of the range, undo that in the
// last Newton step, and patch up special values.
//
// This follows AMD's pseudocode but for three places where it cannot be what the hardware does, since the documented
// sequence would give wrong quotients. Each place has a comment that starts with "Correction".

#include <cmath>

#include "target/rdna/simulator/lanes.h"

namespace lanewise::rdna::sim {
namespace {

using enum Opcode;

// Holds the exponent thresholds at which the division helper instructions scale or fix up a float of type T.
template <class T>
struct Range {
  using Limits = std::numeric_limits<T>;
  static constexpr bool kIsSingle = sizeof(T) == 4;
  static constexpr int kScale = kIsSingle ? 64 : 128;
  static constexpr int kHugeQuotient = kIsSingle ? 96 : 768;
  static constexpr int kTinyNumerator = kIsSingle ? 23 : 53;
  static constexpr int kZeroQuotient = kIsSingle ? -150 : -1075;

  static int exponent_field(T value) {
    const auto bits = std::bit_cast<typename Codec<T>::Bits>(value);
    return static_cast<int>(field(bits, Limits::digits - 1, kIsSingle ? 8 : 11));
  }
  static bool is_denormal(long double value) { return value != 0 && std::abs(value) < Limits::min(); }
};

template <class T>
Flagged<T> scale(T value, T denominator, T numerator) {
  using R = Range<T>;
  const T up = std::ldexp(value, R::kScale);
  const T down = std::ldexp(value, -R::kScale);
  const bool has_tiny_reciprocal = R::is_denormal(1.0L / denominator);
  const bool has_tiny_quotient = R::is_denormal(static_cast<long double>(numerator) / denominator);

  if (numerator == 0 || denominator == 0) return {R::Limits::quiet_NaN(), false};
  if (R::exponent_field(numerator) - R::exponent_field(denominator) >= R::kHugeQuotient)
    return {value == denominator ? up : value, true};
  if (R::is_denormal(denominator)) return {up, false};
  // Correction: AMD's pseudocode scales this huge denominator up, which would overflow, so it is scaled down instead.
  if (has_tiny_reciprocal && has_tiny_quotient) return {value == denominator ? down : value, true};
  if (has_tiny_reciprocal) return {down, false};
  if (has_tiny_quotient) return {value == numerator ? up : value, true};
  return {R::exponent_field(numerator) <= R::kTinyNumerator ? up : value, false};
}

// Implements v_div_fmas: a fused multiply-add that then undoes v_div_scale's scaling.
// Correction: AMD's pseudocode always scales up, and by the wrong power of two. Here a quotient of magnitude 1 or more
// is scaled up, and a smaller one down.
template <class T>
T fma_and_unscale(T a, T b, T quotient, bool is_scaled) {
  const T sum = std::fma(a, b, quotient);
  if (!is_scaled) return sum;
  if (std::abs(quotient) >= 1) return std::ldexp(sum, Range<T>::kScale);
  // A denormal result must be rounded only once, so what the sum lost is kept as a sticky bit.
  const T lost = std::fma(a, b, quotient - sum);
  long double sticky = sum;
  if (lost != 0) sticky = std::nextafter(sticky, lost * std::numeric_limits<long double>::infinity());
  return static_cast<T>(std::ldexp(sticky, -Range<T>::kScale));
}

template <class T>
T fix_up(T quotient, T denominator, T numerator) {
  using R = Range<T>;
  const T sign = std::signbit(denominator) != std::signbit(numerator) ? -1 : 1;
  if (std::isnan(numerator)) return numerator + numerator;
  if (std::isnan(denominator)) return denominator + denominator;
  if ((denominator == 0 && numerator == 0) || (std::isinf(denominator) && std::isinf(numerator)))
    return -R::Limits::quiet_NaN();
  if (denominator == 0 || std::isinf(numerator)) return sign * R::Limits::infinity();
  if (std::isinf(denominator) || numerator == 0) return sign * 0;
  if (R::exponent_field(numerator) - R::exponent_field(denominator) < R::kZeroQuotient) return sign * 0;
  // Correction: AMD's pseudocode tests the denominator here, but that is known to be finite by now, so the quotient is
  // tested instead.
  if (!std::isfinite(quotient)) return sign * R::Limits::infinity();
  return std::copysign(quotient, sign);
}

template <class T>
void add_helpers(SemanticsTable& table, Opcode div_scale, Opcode div_fmas, Opcode div_fixup) {
  table[div_scale] = each([](T value, T denominator, T numerator) { return scale(value, denominator, numerator); });
  table[div_fmas] =
      each([](T a, T b, T c, bool is_scaled) { return fma_and_unscale(a, b, c, is_scaled); }, Denormals::inputs_kept);
  table[div_fixup] = each([](T quotient, T den, T num) { return fix_up(quotient, den, num); });
}

}  // namespace

void add_division(SemanticsTable& table) {
  add_helpers<float>(table, v_div_scale_f32, v_div_fmas_f32, v_div_fixup_f32);
  add_helpers<double>(table, v_div_scale_f64, v_div_fmas_f64, v_div_fixup_f64);
  table[v_div_fixup_f16] =
      each<Ternary<Half>>([](double quotient, double den, double num) { return fix_up(quotient, den, num); });
}

}  // namespace lanewise::rdna::sim
