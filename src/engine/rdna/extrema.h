// The minimum and maximum of floats, for the ALU and for atomics. -0 is below +0, and a number beats a NaN, unless it
// is a signalling one in IEEE mode.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace lanewise::rdna::sim {

inline bool is_signalling(float a) { return std::isnan(a) && (std::bit_cast<uint32_t>(a) >> 22 & 1) == 0; }
inline bool is_signalling(double a) { return std::isnan(a) && (std::bit_cast<uint64_t>(a) >> 51 & 1) == 0; }

template <class T>
T extremum(T a, T b, bool wants_lower, bool is_ieee) {
  if (is_ieee && (is_signalling(a) || is_signalling(b))) return a + b;
  if (std::isnan(a)) return b;
  if (std::isnan(b)) return a;
  const bool a_is_lower = a == b ? std::signbit(a) : a < b;
  return a_is_lower == wants_lower ? a : b;
}

}  // namespace lanewise::rdna::sim
