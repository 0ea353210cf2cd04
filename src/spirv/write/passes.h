// These passes are needed only by this back end, and run in the order of their declarations. Each has a source file of
// the same name.
#pragma once

#include "spirv/write/backend.h"

namespace lanewise::to_spirv {

void fold_choices(Module& module, const Target& target);
void lower_arithmetic(Module& module, Audience audience);
void flatten_breaks(Module& module, const Target& target);
void index_accesses(Shader& shader);

}  // namespace lanewise::to_spirv
