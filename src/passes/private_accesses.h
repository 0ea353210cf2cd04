#pragma once

#include <map>
#include <vector>

#include "ir/module.h"

namespace lanewise {

// Maps a private variable to its loads and stores, in program order. It includes only variables that no other function
// can see, and whose address does not escape.
using PrivateAccesses = std::map<uint32_t, std::vector<const Instruction*>>;
PrivateAccesses private_accesses(const Module& module, const Function& function);

// Where a variable's accesses overlap and differ in size, rewrites them as accesses of whole words. Variables with an
// index that is not constant are left alone unless `includes_indexed`.
void unify_accesses(Module& module, bool includes_indexed);

// Returns the access's offset in the variable, if that is a constant and the access lies within the variable.
std::optional<uint32_t> fixed_offset(const Function& function, const Instruction& access, const Variable& variable);

}  // namespace lanewise
