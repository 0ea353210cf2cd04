// Translates whole functions, and the entry points of shaders and kernels.
#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Adds a function, and all that it calls, to the module. Returns its index there.
uint32_t translate_function(Context& context, Id function);
void translate_shader(Context& context, Id function);

KernelInfo describe_kernel(Context& context, const Words& entry_point);
// Adds a function that fetches the kernel's arguments and calls it.
void translate_kernel(Context& context, Id function, const KernelInfo& kernel);

}  // namespace lanewise::spirv
