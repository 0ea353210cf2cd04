#include "target/rdna/isa/constants.h"

#include <algorithm>
#include <span>

namespace lanewise::rdna {

namespace {

constexpr uint32_t kLargestCode = 192;   // encodes 64; the negative integers follow
constexpr uint32_t kSmallestCode = 208;  // encodes -16

// The inline floats are 0.5, 1, 2 and 4, each followed by its negative, and then 1 / (2 pi).
using Floats = std::array<uint64_t, 9>;
constexpr Floats kHalves = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118};
constexpr Floats kSingles = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                             0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
constexpr Floats kDoubles = {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
                             0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
                             0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};

std::span<const uint64_t> floats_of(DataType type) {
  switch (type) {
    case DataType::b16: return {};  // no inline floats, as the hardware would supply the low half of an f32
    case DataType::f16:
    case DataType::f16x2: return kHalves;
    case DataType::b64:
    case DataType::f64: return kDoubles;
    default: return kSingles;
  }
}

uint64_t all_ones(DataType type) {
  if (is_16_bit(type)) return UINT16_MAX;
  return type == DataType::b64 || type == DataType::f64 ? UINT64_MAX : UINT32_MAX;
}

}  // namespace

std::optional<uint32_t> inline_code(uint64_t bits, DataType type) {
  if (bits <= kLargestCode - kZeroCode) return kZeroCode + bits;
  if (const uint64_t below = all_ones(type) - bits; below < kSmallestCode - kLargestCode)
    return kLargestCode + 1 + below;
  const std::span<const uint64_t> floats = floats_of(type);
  const auto found = std::ranges::find(floats, bits);
  if (found == floats.end()) return std::nullopt;
  return kFirstInlineFloat + (found - floats.begin());
}

std::optional<uint64_t> inline_value(uint32_t code, DataType type) {
  if (code >= kZeroCode && code <= kLargestCode) return code - kZeroCode;
  if (code > kLargestCode && code <= kSmallestCode) return all_ones(type) - (code - kLargestCode - 1);
  const std::span<const uint64_t> floats = floats_of(type);
  if (code - kFirstInlineFloat < floats.size()) return floats[code - kFirstInlineFloat];
  return std::nullopt;
}

std::optional<uint32_t> literal_word(uint64_t bits, DataType type) {
  const auto word = static_cast<uint32_t>(type == DataType::f64 ? bits >> 32 : bits);
  if (literal_value(word, type) != bits) return std::nullopt;
  return word;
}

uint64_t literal_value(uint32_t word, DataType type) {
  return type == DataType::f64 ? uint64_t{word} << 32 : word & all_ones(type);
}

}  // namespace lanewise::rdna
