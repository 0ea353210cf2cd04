// The input variables that say where an invocation is.
#pragma once

#include "frontend/spirv/translator.h"

namespace lanewise::spirv {

// The whole of the variable.
Leaves read_built_in(Translator& translator, spv::BuiltIn built_in);
// One word of the ballot of all lanes below `lane`.
Expr lanes_below(Expr lane, uint32_t word);

}  // namespace lanewise::spirv
