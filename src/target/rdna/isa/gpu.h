// The RDNA chips. Code should ask for a chip's generation or for a field of its row, and never for one chip by name.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::rdna {

// The chips of one generation have the same instructions, encodings and hazards.
enum class Generation : uint8_t { gfx10_1, gfx10_3, gfx11 };
inline constexpr size_t kGenerationCount = 3;

// Describes one of the SIMD units of a compute unit.
struct Simd {
  uint32_t waves;
  uint32_t vgprs;       // the size of the register file, in VGPRs of 32 lanes
  uint32_t vgpr_block;  // a wave gets its VGPRs in blocks of this many
  uint32_t lds_block;   // a workgroup gets its LDS in blocks of this many bytes
};

struct ChipInfo {
  std::string_view name;
  Generation generation;
  uint8_t elf_number;  // identifies the chip in the ELF header's e_flags
  // Tells whether the chip has XNACK, which retries a load after a page fault and so needs the load's address registers
  // intact. Our loads may overwrite those, so our code objects say that XNACK must be off.
  bool has_xnack = false;
  Simd simd;
};

// Each chip has a row of kChips, in this order.
enum class Chip : uint8_t { gfx1010, gfx1030, gfx1100 };

inline constexpr auto kChips = std::to_array<ChipInfo>({
    {.name = "gfx1010",
     .generation = Generation::gfx10_1,
     .elf_number = 0x33,
     .has_xnack = true,
     .simd = {.waves = 20, .vgprs = 1024, .vgpr_block = 8, .lds_block = 512}},
    {.name = "gfx1030",
     .generation = Generation::gfx10_3,
     .elf_number = 0x36,
     .simd = {.waves = 16, .vgprs = 1024, .vgpr_block = 16, .lds_block = 1024}},
    {.name = "gfx1100",
     .generation = Generation::gfx11,
     .elf_number = 0x41,
     .simd = {.waves = 16, .vgprs = 1536, .vgpr_block = 24, .lds_block = 1024}},
});

constexpr const ChipInfo& info(Chip chip) { return kChips[static_cast<size_t>(chip)]; }
constexpr std::string_view name_of(Chip chip) { return info(chip).name; }

// The chip and the wave size that code is compiled for.
struct Gpu {
  Chip chip = Chip::gfx1030;
  uint32_t wave_size = 32;

  Generation generation() const { return info(chip).generation; }
  bool is_gfx10_1() const { return generation() == Generation::gfx10_1; }
  bool is_gfx11() const { return generation() == Generation::gfx11; }
  bool is_wave64() const { return wave_size == 64; }
  // Returns the number of SGPRs that a lane mask takes.
  uint32_t mask_size() const { return wave_size / 32; }
};

}  // namespace lanewise::rdna
