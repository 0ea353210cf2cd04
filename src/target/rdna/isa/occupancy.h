// How many waves fit on a SIMD at once.
#pragma once

#include "target/rdna/isa/binary.h"

namespace lanewise::rdna {

// Returns the unit in which a kernel descriptor counts VGPRs; shared VGPRs start on a multiple of it. From GFX10.3 on,
// the hardware hands out larger blocks, which the functions below allow for.
uint32_t vgpr_granule(const Gpu& gpu);

// Returns the most VGPRs that each wave can have if `waves` of them are to fit on a SIMD.
uint32_t vgprs_for_waves(uint32_t waves, const Gpu& gpu);
uint32_t waves_for_vgprs(uint32_t vgprs, const Gpu& gpu);

// Returns how many waves of the kernel fit on a SIMD, given its VGPRs, LDS and workgroup size.
uint32_t occupancy(const Binary& binary);

}  // namespace lanewise::rdna
