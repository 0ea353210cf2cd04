// A table is a private variable that only ever holds one large constant. A shader's SPIR-V has no constant memory, so
// to index a constant array, a compiler copies it into a private variable, often once for each place that reads it.
// Large arrays would then exceed private memory and be slow to compile, so the reader puts tables in constant memory.
#pragma once

#include "spirv/read/context.h"

namespace lanewise::spirv {

// Finds the variables that are given one large constant before anything reads them, and are never changed. The result
// maps each such variable to its constant.
std::unordered_map<Id, Id> find_tables(Context& context, std::span<const Words> module);

}  // namespace lanewise::spirv
