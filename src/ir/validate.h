#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

namespace lanewise {

// Says where a module breaks a rule of the IR, and how.
struct Violation {
  Location location;
  std::string cause;
};

// Returns the first rule of the IR that the module breaks, if any.
std::optional<Violation> validate(const Module& module);

// Checks only the types of one instruction, which must not be control flow, a call or a print.
std::optional<std::string> check_types(const Function& function, const Instruction& instruction);

}  // namespace lanewise
