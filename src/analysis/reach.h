#pragma once

#include "ir/function.h"

namespace lanewise {

// Returns how many lanes, as an aligned run, must be in lock step for an instruction to work. That is a valid subgroup
// size, or 1 if it needs no lock step.
uint32_t reach_of(const Function& function, const Instruction& instruction, uint32_t subgroup_size);

}  // namespace lanewise
