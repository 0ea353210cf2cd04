// Computes the built-in input variables, which say where an invocation is.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Returns all the components of the built-in.
Leaves read_built_in(Translator& translator, spv::BuiltIn built_in);
// Returns 32-bit word number `word` of a mask that has a bit set for each lane below `lane`.
Expr lanes_below(Expr lane, uint32_t word);

}  // namespace lanewise::spirv
