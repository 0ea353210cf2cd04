#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::rdna {

enum class Chip : uint8_t { gfx1010, gfx1030, gfx1100 };
inline constexpr std::array<std::string_view, 3> kChipNames = {"gfx1010", "gfx1030", "gfx1100"};
constexpr std::string_view name_of(Chip chip) { return kChipNames[static_cast<size_t>(chip)]; }

// The chip and the wave size that code is compiled for.
struct Gpu {
  Chip chip = Chip::gfx1030;
  uint32_t wave_size = 32;

  bool is_gfx11() const { return chip == Chip::gfx1100; }
  bool is_wave64() const { return wave_size == 64; }
  // Returns the number of SGPRs that a lane mask takes.
  uint32_t mask_size() const { return wave_size / 32; }
};

}  // namespace lanewise::rdna
