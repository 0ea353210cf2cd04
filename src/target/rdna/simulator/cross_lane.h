#pragma once

#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna::sim {

// Permutes one half of a wave's source lanes as the DPP control says. It fills `moved`, and returns the lanes that stay
// enabled.
uint32_t apply_dpp(const Dpp& dpp, const Row& source, uint32_t half, uint32_t active, Row& moved);

}  // namespace lanewise::rdna::sim
