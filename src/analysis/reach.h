#pragma once

#include "ir/function.h"

namespace lanewise {

// Returns how many neighbouring lanes must run in lock step for an instruction to work. Each such group starts at a
// multiple of its size. The result is a valid subgroup size, or 1 if the instruction needs no lock step.
uint32_t reach_of(const Function& function, const Instruction& instruction, uint32_t subgroup_size);

}  // namespace lanewise
