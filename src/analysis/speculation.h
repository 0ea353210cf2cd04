#pragma once

#include "ir/module.h"

namespace lanewise {

// Returns whether the instruction gives the same result, and cannot fault, wherever its operands are in scope. That is
// true of arithmetic and queries, and of reading descriptors and push constants at constant places within their bounds.
bool can_run_anywhere(const Module& module, const Function& function, const Instruction& instruction);

}  // namespace lanewise
