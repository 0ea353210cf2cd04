#pragma once

#include <span>
#include <string>

#include "ir/module.h"

namespace lanewise {

// Formats a message as printf does, with the vector conversions of GLSL or OpenCL C, such as `%v3f`. A conversion that
// is malformed or has no operand is printed as it stands. GLSL's output always ends with a newline.
std::string format_message(const Message& message, std::span<const Bits> operands);

}  // namespace lanewise
