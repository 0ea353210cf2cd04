#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise {

enum class Type : uint8_t { i1, i8, i16, i32, i64, f16, f32, f64, ptr };

inline constexpr std::array<std::string_view, 9> kTypeNames = {"i1",  "i8",  "i16", "i32", "i64",
                                                               "f16", "f32", "f64", "ptr"};

constexpr std::string_view name_of(Type type) { return kTypeNames[static_cast<size_t>(type)]; }

constexpr unsigned bit_width(Type type) {
  constexpr std::array<unsigned, 9> kWidths = {1, 8, 16, 32, 64, 16, 32, 64, 64};
  return kWidths[static_cast<size_t>(type)];
}

// In memory, an i1 is one byte holding 0 or 1.
constexpr unsigned byte_size(Type type) { return (bit_width(type) + 7) / 8; }
constexpr bool is_integer(Type type) { return type >= Type::i8 && type <= Type::i64; }
constexpr bool is_float(Type type) { return type >= Type::f16 && type <= Type::f64; }

constexpr Type integer_type(unsigned width) {
  switch (width) {
    case 1: return Type::i1;
    case 8: return Type::i8;
    case 16: return Type::i16;
    case 32: return Type::i32;
    default: return Type::i64;
  }
}

// Holds the bits of one scalar of any type, zero-extended.
using Bits = uint64_t;

constexpr Bits sign_bit(Type type) { return Bits{1} << (bit_width(type) - 1); }

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

double to_double(Type type, Bits bits);
Bits from_double(Type type, double number);  // rounds to nearest even

// Returns the shortest text that reads back as the same float.
std::string format_float(Type type, Bits bits);

// Parses text such as `-3`, `0xff`, `1.5e3` or `true`, and returns nothing if it is not a value of this type. Integers
// may be signed or unsigned.
std::optional<Bits> parse_scalar(Type type, std::string_view text);

}  // namespace lanewise
