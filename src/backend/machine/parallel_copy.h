#pragma once

#include "backend/machine/program.h"

namespace lanewise::machine {

// On single registers of the result's bank.
struct CopyStep {
  enum class Kind : uint8_t { move, swap, constant };
  Kind kind = Kind::move;
  Register to = 0;
  Register from = 0;
  uint32_t bits = 0;
};

// Steps that do, one after another, what a `move` does at once. Independent steps keep their order.
std::vector<CopyStep> sequence(const Instruction& move);

}  // namespace lanewise::machine
