#pragma once

#include <vector>

#include "ir/module.h"

namespace lanewise {

// For each private variable that only `function` can see, and whose address goes nowhere else: its loads and stores,
// in program order. The lists of all other variables are empty.
std::vector<std::vector<const Instruction*>> private_accesses(const Module& module, const Function& function);

// The access's offset in the variable, if that is a constant and the access lies within the variable.
std::optional<uint32_t> fixed_offset(const Function& function, const Instruction& access, const Variable& variable);

}  // namespace lanewise
