#pragma once

#include <optional>
#include <string>

#include "ir/capabilities.h"
#include "ir/module.h"

namespace lanewise {

// Returns whether the instruction needs double-precision arithmetic. Moving a double or changing its sign does not,
// because integer operations on its bits can do that.
bool computes_with_doubles(const Function& function, const Instruction& instruction);

// Finds the first feature that the module needs and an engine lacks, and returns a message that says where it is used.
std::optional<std::string> unmet_requirement(const Module& module, const Capabilities& capabilities);

}  // namespace lanewise
