// Follows values through the places where control flow joins. A construct's results and a loop's parameters, which are
// called receivers, do there what phis do in other IRs.
#pragma once

#include "ir/function.h"

namespace lanewise {

// Returns the receivers that the operands of a loop, a `continue` or a break become. Other instructions have none.
ValueRange receivers_of(const Function& function, const Instruction& instruction);

// Returns the values that a receiver may take, in program order. Any other value has none.
std::vector<Value> incoming_values(const Function& function, Value receiver);

}  // namespace lanewise
