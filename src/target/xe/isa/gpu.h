#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::xe {

enum class Chip : uint8_t { tgl, dg2 };
inline constexpr std::array<std::string_view, 2> kChipNames = {"tgl", "dg2"};
constexpr std::string_view name_of(Chip chip) { return kChipNames[static_cast<size_t>(chip)]; }

inline constexpr uint32_t kRegisterCount = 128;
inline constexpr uint32_t kRegisterBytes = 32;

// The chip and the SIMD width that code is compiled for.
struct Gpu {
  Chip chip = Chip::tgl;
  uint32_t width = 16;  // the channels of a thread: 8, 16 or 32
};

}  // namespace lanewise::xe
