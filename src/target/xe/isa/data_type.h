#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::xe {

// `uv`, `v` and `vf` are vector immediates, which pack a small number for each of eight channels, or four for `vf`.
enum class DataType : uint8_t { ub, b, uw, w, ud, d, uq, q, hf, f, df, uv, v, vf };

inline constexpr std::array<std::string_view, 14> kDataTypeNames = {"ub", "b",  "uw", "w",  "ud", "d", "uq",
                                                                    "q",  "hf", "f",  "df", "uv", "v", "vf"};
constexpr std::string_view name_of(DataType type) { return kDataTypeNames[static_cast<size_t>(type)]; }

// Returns the size of one channel's value, in bytes.
constexpr uint32_t size_of(DataType type) {
  constexpr std::array<uint8_t, kDataTypeNames.size()> kSizes = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 2, 2, 4};
  return kSizes[static_cast<size_t>(type)];
}

constexpr bool is_float(DataType type) {
  return (type >= DataType::hf && type <= DataType::df) || type == DataType::vf;
}
constexpr bool is_signed_integer(DataType type) {
  return type == DataType::b || type == DataType::w || type == DataType::d || type == DataType::q ||
         type == DataType::v;
}

constexpr DataType unsigned_type(uint32_t size) {
  constexpr std::array kBySize = {DataType::ub, DataType::uw, DataType::ud};
  return size == 8 ? DataType::uq : kBySize[size / 2];
}
// Each signed type follows the unsigned one of its size.
constexpr DataType integer_type(uint32_t size, bool is_signed) {
  return static_cast<DataType>(static_cast<uint8_t>(unsigned_type(size)) + (is_signed ? 1 : 0));
}

}  // namespace lanewise::xe
