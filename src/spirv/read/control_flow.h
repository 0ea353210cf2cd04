// Translates the blocks of a SPIR-V function, with the help of the structuriser in ir/cfg.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Emits a function's blocks as structured IR. Some values may then be used outside the region that defines them, so
// repair_scopes must run afterwards.
void translate_blocks(Translator& translator, std::span<const Words> instructions);

}  // namespace lanewise::spirv
