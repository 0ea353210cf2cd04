// The passes that only this back end needs, in this order. Each has a file of its name.
#pragma once

#include "backend/spirv/backend.h"

namespace lanewise::to_spirv {

void fold_choices(Module& module, const Target& target);
void lower_arithmetic(Module& module, Audience audience);
void flatten_breaks(Module& module, const Target& target);
void index_accesses(Shader& shader);

}  // namespace lanewise::to_spirv
