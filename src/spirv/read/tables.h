// A shader's SPIR-V has no constant memory. To index a constant array, a compiler copies it into a private variable,
// often once for each place that reads it. Large tables would then exceed private memory, and be slow to compile.
#pragma once

#include "spirv/read/context.h"

namespace lanewise::spirv {

// Finds the variables that are given one large constant before anything reads them, and are never changed. The result
// maps each such variable to its constant.
std::unordered_map<Id, Id> find_tables(Context& context, std::span<const Words> module);

}  // namespace lanewise::spirv
