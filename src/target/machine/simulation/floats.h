// Rounding modes, half-precision conversions and NaN rules that the simulators share.
#pragma once

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>

namespace lanewise {

// AMD and Intel give the rounding modes the same numbers.
enum class Rounding : uint8_t { nearest, up, down, zero };

// Sets the host's rounding mode for as long as it lives. Outside such a scope, the host rounds to nearest.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : is_default_(rounding == Rounding::nearest) {
    static constexpr std::array kHostModes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (!is_default_) std::fesetround(kHostModes[static_cast<size_t>(rounding)]);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
  ~RoundingScope() {
    if (!is_default_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool is_default_;
};

// Converts the half in the low 16 bits. A signalling NaN stays signalling.
double from_half(uint32_t bits);
uint32_t to_half(double value, Rounding rounding);

inline bool is_signalling(float a) { return std::isnan(a) && (std::bit_cast<uint32_t>(a) >> 22 & 1) == 0; }
inline bool is_signalling(double a) { return std::isnan(a) && (std::bit_cast<uint64_t>(a) >> 51 & 1) == 0; }

// Returns the minimum or the maximum. -0 is below +0. A number wins over a NaN, unless the NaN is a signalling one and
// `is_ieee` is set.
template <class T>
T extremum(T a, T b, bool wants_lower, bool is_ieee) {
  if (is_ieee && (is_signalling(a) || is_signalling(b))) return a + b;
  if (std::isnan(a)) return b;
  if (std::isnan(b)) return a;
  const bool a_is_lower = a == b ? std::signbit(a) : a < b;
  return a_is_lower == wants_lower ? a : b;
}

}  // namespace lanewise
