// libclc's maths functions, each translated and optimised once in a process, when a kernel first needs it.
#pragma once

#include "frontend/spirv/translator.h"

namespace lanewise::spirv {

// Calls the function of this name on scalars. Halves are computed as floats. A second result is one that the function
// gives through a pointer.
Leaves call_library(Translator& translator, std::string_view name, Leaves arguments,
                    std::optional<Type> second_result = {});

}  // namespace lanewise::spirv
