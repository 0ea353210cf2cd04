// The IR's text form, described in docs/ir.md. Parsing what was printed gives a module that prints the same.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

namespace lanewise {

std::string print_module(const Module& module);

// The result is valid; any fault is an InputError that names its line.
Module parse_module(std::string_view text, std::string name);

}  // namespace lanewise
