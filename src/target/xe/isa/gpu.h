// Describes the Xe chips. Other code tests a chip's generation or a field of its ChipInfo, never which chip it is.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::xe {

// The chips of one generation have the same instructions, encodings, messages and workarounds. Intel also calls these
// Gen12 and Gen12.5.
enum class Generation : uint8_t { xe_lp, xe_hpg };

struct ChipInfo {
  std::string_view name;
  Generation generation;
  std::string_view iga_platform;  // its name for Intel's assembler
  uint32_t product_family;        // identifies the chip in a zebin
  uint32_t max_threads;           // in one workgroup
};

// Each chip has a row of kChips, in this order.
enum class Chip : uint8_t { tgl, dg2 };

// Tiger Lake's dispatch command counts a workgroup's threads in six bits, and a DG2 subslice has 128 threads.
inline constexpr auto kChips = std::to_array<ChipInfo>({
    {.name = "tgl", .generation = Generation::xe_lp, .iga_platform = "12p1", .product_family = 29, .max_threads = 64},
    {.name = "dg2",
     .generation = Generation::xe_hpg,
     .iga_platform = "12p71",
     .product_family = 1270,
     .max_threads = 128},
});

constexpr const ChipInfo& info(Chip chip) { return kChips[static_cast<size_t>(chip)]; }
constexpr std::string_view name_of(Chip chip) { return info(chip).name; }
constexpr bool is_xe_lp(Chip chip) { return info(chip).generation == Generation::xe_lp; }
constexpr bool is_xe_hpg(Chip chip) { return info(chip).generation == Generation::xe_hpg; }

inline constexpr uint32_t kRegisterCount = 128;
inline constexpr uint32_t kRegisterBytes = 32;

// The chip and the SIMD width that code is compiled for.
struct Gpu {
  Chip chip = Chip::tgl;
  uint32_t width = 16;  // the channels of a thread: 8, 16 or 32
};

}  // namespace lanewise::xe
