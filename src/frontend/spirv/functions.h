#pragma once

#include "frontend/spirv/context.h"

namespace lanewise::spirv {

// Adds the entry point, and all that it calls, to the module.
void translate_entry_point(Context& context, Id function);

}  // namespace lanewise::spirv
