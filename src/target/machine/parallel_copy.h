// Orders a parallel copy, which the allocator inserts, into moves and swaps that can run one after another.
#pragma once

#include "target/machine/program.h"

namespace lanewise::machine {

// One step of a parallel copy. It works on single registers, in the bank of the copy's results.
struct CopyStep {
  enum class Kind : uint8_t { move, swap, constant };
  Kind kind = Kind::move;
  Register to = 0;
  Register from = 0;
  uint32_t bits = 0;
};

// Returns steps that do, one after another, what a `move` does at once. Independent steps keep their order.
std::vector<CopyStep> sequence(const Instruction& move);

}  // namespace lanewise::machine
