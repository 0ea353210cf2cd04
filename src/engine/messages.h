#pragma once

#include <span>
#include <string>

#include "ir/module.h"

namespace lanewise {

// As printf, with the vectors of GLSL or OpenCL C: `%v3f`. A conversion that is malformed, or has no operand, stays
// text. What GLSL prints is always a whole line.
std::string format_message(const Message& message, std::span<const Bits> operands);

}  // namespace lanewise
