// How many waves fit on a SIMD at once.
#pragma once

#include "backend/rdna/isa/binary.h"

namespace lanewise::rdna {

uint32_t max_waves(const Gpu& gpu);

// The unit in which a kernel descriptor counts VGPRs, and after which shared VGPRs start. From GFX10.3 on, the hardware
// hands out larger blocks, which the functions below allow for.
uint32_t vgpr_granule(const Gpu& gpu);

// The most VGPRs that each of so many waves can have.
uint32_t vgprs_for_waves(uint32_t waves, const Gpu& gpu);
uint32_t waves_for_vgprs(uint32_t vgprs, const Gpu& gpu);

// Waves for each SIMD, given the kernel's VGPRs, LDS and workgroup size.
uint32_t occupancy(const Binary& binary);

}  // namespace lanewise::rdna
