#pragma once

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>

namespace lanewise {

// AMD and Intel number these alike.
enum class Rounding : uint8_t { nearest, up, down, zero };

// While it lives, the host rounds so. Otherwise it rounds to nearest.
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

// Of the low 16 bits. A signalling NaN stays one.
double from_half(uint32_t bits);
uint32_t to_half(double value, Rounding rounding);

inline bool is_signalling(float a) { return std::isnan(a) && (std::bit_cast<uint32_t>(a) >> 22 & 1) == 0; }
inline bool is_signalling(double a) { return std::isnan(a) && (std::bit_cast<uint64_t>(a) >> 51 & 1) == 0; }

// The minimum or the maximum. -0 is below +0, and a number beats a NaN, unless it is a signalling one in IEEE mode.
template <class T>
T extremum(T a, T b, bool wants_lower, bool is_ieee) {
  if (is_ieee && (is_signalling(a) || is_signalling(b))) return a + b;
  if (std::isnan(a)) return b;
  if (std::isnan(b)) return a;
  const bool a_is_lower = a == b ? std::signbit(a) : a < b;
  return a_is_lower == wants_lower ? a : b;
}

}  // namespace lanewise
