// Bit operations for the simulators. As on the GPUs, a search that finds no bit gives -1.
#pragma once

#include "support/bits.h"

namespace lanewise {

constexpr bool bit(uint64_t bits, uint32_t index) { return (bits >> index & 1) != 0; }
constexpr uint32_t field(uint64_t bits, uint32_t first, uint32_t count) {
  return static_cast<uint32_t>(bits >> first & low_bits(count));
}

// Calls `visit` with the index of each set bit, lowest first.
template <class Visit>
void for_each_lane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(trailing_zeros(lanes));
}

constexpr int32_t first_one_from_low(uint64_t value) { return value == 0 ? -1 : std::countr_zero(value); }

constexpr int32_t first_one_from_high(uint64_t value, uint32_t bits) {
  return value == 0 ? -1 : std::countl_zero(value << (64 - bits));
}

// Finds the first bit that differs from the sign bit, counting from the top.
constexpr int32_t first_change_from_high(int64_t value, uint32_t bits) {
  return first_one_from_high(static_cast<uint64_t>(value < 0 ? ~value : value), bits);
}

constexpr uint64_t reverse_bits(uint64_t value, uint32_t bits) {
  uint64_t result = 0;
  for (uint32_t i = 0; i < bits; ++i) result = result << 1 | (value >> i & 1);
  return result;
}

constexpr int64_t signed_field(int64_t value, uint64_t first, uint32_t count) {
  return count == 0 ? 0 : sign_extend(static_cast<uint64_t>(value >> first), count < 64 ? count : 64);
}

constexpr uint32_t pack_halves(uint64_t low, uint64_t high) {
  return static_cast<uint32_t>((low & 0xffff) | high << 16);
}

}  // namespace lanewise
