#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Translates a function's blocks into nested regions, which reconverge as SPV_KHR_maximal_reconvergence asks. Some
// values may end up used outside their scope, which repair_scopes then fixes.
void translate_blocks(Translator& translator, std::span<const Words> instructions);

}  // namespace lanewise::spirv
