// glslang looks for each constant among all those before it, so a table of 65,536 numbers would take it half a minute.
// A large table is therefore blanked in the syntax tree, and its numbers are put into the SPIR-V afterwards.
#pragma once

#include <glslang/MachineIndependent/localintermediate.h>

#include <span>
#include <vector>

namespace lanewise {

// The bits of each table's scalars.
using Tables = std::vector<std::vector<uint32_t>>;

Tables take_tables(glslang::TIntermediate& tree);
std::vector<uint32_t> restore_tables(std::span<const uint32_t> module, const Tables& tables);

}  // namespace lanewise
