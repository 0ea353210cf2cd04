#include "target/rdna/isa/occupancy.h"

#include <algorithm>

#include "support/bits.h"
#include "target/rdna/isa/operand.h"

namespace lanewise::rdna {

namespace {

// Kernels run in CU mode, where a workgroup stays on one compute unit.
constexpr uint32_t kSimdsPerUnit = 2;
constexpr uint32_t kLdsPerUnit = 64 * 1024;
constexpr uint32_t kBarriersPerUnit = 16;

const Simd& simd_of(const Gpu& gpu) { return info(gpu.chip).simd; }

}  // namespace

uint32_t vgpr_granule(const Gpu& gpu) { return gpu.is_wave64() ? 4 : 8; }

uint32_t vgprs_for_waves(uint32_t waves, const Gpu& gpu) {
  const Simd& simd = simd_of(gpu);
  const uint32_t blocks = simd.vgprs / simd.vgpr_block / std::clamp(waves, 1U, simd.waves);
  return std::min(blocks * simd.vgpr_block / gpu.mask_size(), kVgprCount);
}

uint32_t waves_for_vgprs(uint32_t vgprs, const Gpu& gpu) {
  const Simd& simd = simd_of(gpu);
  const uint32_t blocks = divide_up(std::max(vgprs, 1U) * gpu.mask_size(), simd.vgpr_block);
  return std::min(simd.vgprs / simd.vgpr_block / blocks, simd.waves);
}

uint32_t occupancy(const Binary& binary) {
  const Gpu& gpu = binary.gpu;
  const auto [x, y, z] = binary.workgroup_size;
  const uint32_t group_waves = std::max(divide_up(x * y * z, gpu.wave_size), 1U);
  // A shared VGPR counts as half a register, because it stores 32 lanes where an ordinary VGPR of a wave64 stores 64.
  const uint32_t simd_waves = waves_for_vgprs(binary.vgprs + binary.shared_vgprs / 2, gpu);

  uint32_t groups = simd_waves * kSimdsPerUnit / group_waves;
  if (group_waves > 1) groups = std::min(groups, kBarriersPerUnit);
  if (const uint32_t block = simd_of(gpu).lds_block; binary.lds_bytes != 0)
    groups = std::min(groups, kLdsPerUnit / block / divide_up(binary.lds_bytes, block));
  return divide_up(groups * group_waves, kSimdsPerUnit);
}

}  // namespace lanewise::rdna
