// Disassembles a program, as its clauses or its linear form, or summarises what it uses.
#pragma once

#include "frontend/latte/container.h"

namespace lanewise::latte {

// Chooses the form in which a Latte program is disassembled.
enum class Listing : uint8_t {
  clauses,
  linear,   // with its summary
  summary,  // as one line of JSON
};

std::string list(const Binary& binary, Listing form);

}  // namespace lanewise::latte
