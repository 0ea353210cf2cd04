#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

namespace lanewise {

struct Violation {
  Location location;
  std::string cause;
};

// The first rule of the IR that the module breaks.
std::optional<Violation> validate(const Module& module);

// The same, for just the types of one instruction that is neither control flow nor a call or print.
std::optional<std::string> check_types(const Function& function, const Instruction& instruction);

}  // namespace lanewise
