// Small helpers for bit masks and for rounding integers up.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace lanewise {

// Returns a mask with the lowest `count` bits set.
constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// Reads the lowest `width` bits as a signed number.
constexpr int64_t sign_extend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

constexpr unsigned trailing_zeros(uint64_t bits) { return static_cast<unsigned>(std::countr_zero(bits)); }

// Says whether the number is one less than a power of two, as 0, 1, 3 and 7 are.
constexpr bool is_low_mask(uint64_t bits) { return (bits & (bits + 1)) == 0; }

template <std::unsigned_integral T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::unsigned_integral T>
constexpr T align_up(T value, T alignment) {
  return divide_up(value, alignment) * alignment;
}

}  // namespace lanewise
