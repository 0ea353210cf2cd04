#include "target/machine/simulation/floats.h"

#include <algorithm>

#include "target/machine/simulation/bit_operations.h"

namespace lanewise {
namespace {

constexpr uint32_t kHalfInfinity = 0x7c00;
constexpr int kMinExponent = -14;

}  // namespace

double from_half(uint32_t bits) {
  const uint64_t sign = uint64_t{field(bits, 15, 1)} << 63;
  const uint64_t exponent = field(bits, 10, 5);
  const uint64_t fraction = field(bits, 0, 10);
  if (exponent == 0) return (sign != 0 ? -0x1p-24 : 0x1p-24) * static_cast<double>(fraction);
  return std::bit_cast<double>(sign | (exponent == 31 ? 2047 : exponent + 1023 - 15) << 52 | fraction << 42);
}

uint32_t to_half(double value, Rounding rounding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint32_t sign = field(bits, 63, 1) << 15;
  if (std::isnan(value)) return sign | kHalfInfinity | 0x200 | field(bits, 42, 10);
  if (std::isinf(value)) return sign | kHalfInfinity;

  // `units` is the magnitude in units of the half's last place, including the leading one.
  const int exponent = std::max(static_cast<int>(field(bits, 52, 11)) - 1023, kMinExponent);
  const double units = std::abs(value) * std::bit_cast<double>(static_cast<uint64_t>(1023 + 10 - exponent) << 52);
  const auto whole = static_cast<uint32_t>(units);
  const double rest = units - whole;

  const bool is_nearest = rounding == Rounding::nearest;
  const bool is_outward = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  const bool rounds_out = is_nearest ? rest > 0.5 || (rest == 0.5 && bit(whole, 0)) : is_outward && rest > 0;
  const uint32_t magnitude = (static_cast<uint32_t>(exponent - kMinExponent) << 10) + whole + (rounds_out ? 1 : 0);
  return sign | std::min(magnitude, is_nearest || is_outward ? kHalfInfinity : kHalfInfinity - 1);
}

}  // namespace lanewise
