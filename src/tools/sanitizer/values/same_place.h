#pragma once

#include "ir/function.h"

namespace lanewise::sanitizer {

// Tests whether two accesses start at the same address, because it is computed in the same way for both. No
// optimisation has run, so they seldom share the instructions that compute it.
bool start_at_same_place(const Function& function, const Instruction& a, const Instruction& b);

}  // namespace lanewise::sanitizer
