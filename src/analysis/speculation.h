#pragma once

#include "ir/module.h"

namespace lanewise {

// Whether it gives the same result, and cannot fault, wherever its operands are in scope. Besides arithmetic, that is
// true of descriptors and push constants at constant places.
bool can_run_anywhere(const Module& module, const Function& function, const Instruction& instruction);

}  // namespace lanewise
