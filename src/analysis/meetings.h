#pragma once

#include "ir/function.h"

namespace lanewise {

// Returns, for each instruction, whether a group of `invocations` neighbours is certain to reach it together. That
// number is the size of the workgroup, or of a subgroup.
std::vector<bool> find_meetings(const Function& function, uint32_t subgroup_size, uint32_t invocations);

}  // namespace lanewise
