// The checking tools describe memory in aligned lines of 64 bytes, so that one word has a bit for each byte of a line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "support/bits.h"

namespace lanewise {

inline constexpr uint64_t kLineBytes = 64;
inline constexpr uint64_t kLinesInPage = 64;
inline constexpr uint64_t kPageBytes = kLinesInPage * kLineBytes;

// Has a bit for each byte of a line.
using ByteMask = uint64_t;
inline constexpr ByteMask kWholeLine = ~ByteMask{0};

inline uint64_t start_of(std::span<const std::byte> bytes) { return std::bit_cast<uint64_t>(bytes.data()); }
inline uint64_t end_of(std::span<const std::byte> bytes) { return start_of(bytes) + bytes.size(); }
inline std::span<std::byte> bytes_between(uint64_t begin, uint64_t end) {
  return {std::bit_cast<std::byte*>(begin), end - begin};
}

// Calls `visit` with the number and the mask of each line that has some of the addresses from `begin` up to `end`.
inline void for_each_line(uint64_t begin, uint64_t end, const std::invocable<uint64_t, ByteMask> auto& visit) {
  while (begin < end) {
    const uint64_t first = begin % kLineBytes;
    const uint64_t count = std::min(kLineBytes - first, end - begin);
    visit(begin / kLineBytes, (kWholeLine >> (kLineBytes - count)) << first);
    begin += count;
  }
}

// Calls `visit` with the first bit and the length of each run of set bits, from the lowest up.
inline void for_each_run_of_bits(uint64_t bits, const std::invocable<unsigned, unsigned> auto& visit) {
  while (bits != 0) {
    const unsigned first = trailing_zeros(bits);
    const unsigned count = trailing_zeros(~(bits >> first));
    visit(first, count);
    bits &= ~low_bits(first + count);
  }
}

}  // namespace lanewise
