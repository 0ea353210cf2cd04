// Lists the layouts of vertex data.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::latte {

// Describes the channel widths of one of the hardware's data formats.
struct DataLayout {
  uint32_t number;
  std::string_view name;
  // These are the widths of x, y, z and w, from the lowest bit up. A packed layout's name starts at the highest bit.
  std::array<uint8_t, 4> bits;
  bool is_float = false;
};

inline constexpr auto kDataLayouts = std::to_array<DataLayout>({
    {1, "8", {8}},
    {2, "4_4", {4, 4}},
    {3, "3_3_2", {2, 3, 3}},
    {5, "16", {16}},
    {6, "16_FLOAT", {16}, true},
    {7, "8_8", {8, 8}},
    {8, "5_6_5", {5, 6, 5}},
    {9, "6_5_5", {5, 5, 6}},
    {10, "1_5_5_5", {5, 5, 5, 1}},
    {11, "4_4_4_4", {4, 4, 4, 4}},
    {12, "5_5_5_1", {1, 5, 5, 5}},
    {13, "32", {32}},
    {14, "32_FLOAT", {32}, true},
    {15, "16_16", {16, 16}},
    {16, "16_16_FLOAT", {16, 16}, true},
    {21, "10_11_11", {11, 11, 10}},
    {22, "10_11_11_FLOAT", {11, 11, 10}, true},
    {23, "11_11_10", {10, 11, 11}},
    {24, "11_11_10_FLOAT", {10, 11, 11}, true},
    {25, "2_10_10_10", {10, 10, 10, 2}},
    {26, "8_8_8_8", {8, 8, 8, 8}},
    {27, "10_10_10_2", {2, 10, 10, 10}},
    {29, "32_32", {32, 32}},
    {30, "32_32_FLOAT", {32, 32}, true},
    {31, "16_16_16_16", {16, 16, 16, 16}},
    {32, "16_16_16_16_FLOAT", {16, 16, 16, 16}, true},
    {34, "32_32_32_32", {32, 32, 32, 32}},
    {35, "32_32_32_32_FLOAT", {32, 32, 32, 32}, true},
    {44, "8_8_8", {8, 8, 8}},
    {45, "16_16_16", {16, 16, 16}},
    {46, "16_16_16_FLOAT", {16, 16, 16}, true},
    {47, "32_32_32", {32, 32, 32}},
    {48, "32_32_32_FLOAT", {32, 32, 32}, true},
});

inline const DataLayout* find_layout(uint32_t number) {
  const auto* found = std::ranges::find(kDataLayouts, number, &DataLayout::number);
  return found != kDataLayouts.end() ? found : nullptr;
}

}  // namespace lanewise::latte
