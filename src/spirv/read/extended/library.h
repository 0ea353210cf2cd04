// Provides libclc's maths functions. Each is translated and optimised once in a process, when a kernel first needs it.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Calls the function of this name on scalars. An f16 is computed as an f32. `second_result` is the type of a result
// that the function gives through a pointer.
Leaves call_library(Translator& translator, std::string_view name, Leaves arguments,
                    std::optional<Type> second_result = {});

}  // namespace lanewise::spirv
