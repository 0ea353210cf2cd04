#pragma once

#include "ir/function.h"

namespace lanewise {

// The length of the aligned runs of lanes that an instruction needs in lock step: a subgroup size, or 1 if none.
uint32_t reach_of(const Function& function, const Instruction& instruction, uint32_t subgroup_size);

}  // namespace lanewise
