// Prints and parses the IR's text form, which docs/ir.md describes. Parsing what was printed gives a module that prints
// the same.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

namespace lanewise {

std::string print_module(const Module& module);

// The module that this returns is valid. Any fault in the text throws an InputError that names its line.
Module parse_module(std::string_view text, std::string name);

}  // namespace lanewise
