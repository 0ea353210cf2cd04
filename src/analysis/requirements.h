#pragma once

#include <optional>
#include <string>

#include "ir/capabilities.h"
#include "ir/module.h"

namespace lanewise {

// Moving a double, or changing its sign, only needs its bits.
bool computes_with_doubles(const Function& function, const Instruction& instruction);

// The first thing that the module needs and an engine lacks, as a message that names its place.
std::optional<std::string> unmet_requirement(const Module& module, const Capabilities& capabilities);

}  // namespace lanewise
