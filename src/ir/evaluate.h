// Defines what each arithmetic operation means. The constant folder and the interpreter share this one definition.
#pragma once

#include <array>

#include "ir/opcode.h"

namespace lanewise {

// Computes an arithmetic operation's result from its operands' bits. `source` is the type of the first operand.
Bits evaluate(Op op, Type result, Type source, const std::array<Bits, 3>& operands);

// Returns the value that leaves any other unchanged under a combiner, or nothing if `op` cannot combine this type.
std::optional<Bits> identity_of(Op op, Type type);

}  // namespace lanewise
