#pragma once

#include "frontend/spirv/translator.h"

namespace lanewise::spirv {

// Translates a function's blocks into nested regions, which reconverge as SPV_KHR_maximal_reconvergence asks.
// Values may be left out of scope; repair_scopes mends that.
void translate_blocks(Translator& translator, std::span<const Words> instructions);

}  // namespace lanewise::spirv
