// Translates the blocks of a SPIR-V function, with the help of the structuriser in ir/cfg.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Some values may end up used outside their scope, which repair_scopes then fixes.
void translate_blocks(Translator& translator, std::span<const Words> instructions);

}  // namespace lanewise::spirv
