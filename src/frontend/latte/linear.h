// The linear form has one sequence of steps for each routine, with no clauses and no jumps. Every change to the stack
// of masks is a step of its own. The steps point into the Program that they were made from.
#pragma once

#include "frontend/latte/program.h"

namespace lanewise::latte {

// Holds one action of a routine whose clauses and stack operations have been spelled out in order.
struct Step {
  enum class Kind : uint8_t {
    group,
    fetch,
    transfer,
    push,
    test,   // lanes that fail the condition of its control-flow instruction are switched off
    else_,  // inverts which lanes are on, among those that were on at the push
    pop,
    break_,     // lanes whose test failed in the preceding clause leave the loop
    continue_,  // the same lanes go on to the next iteration instead
    loop,
    end_loop,
    control,  // any other control-flow instruction that does something
  };

  Kind kind;
  const ControlFlow* origin;
  uint32_t depth = 0;  // of pushes and loops
  // For a group, this lists its operations. Each takes one slot, except that a reduction takes four.
  std::vector<std::span<const Alu>> operations;
  uint32_t number = 0;
  bool masks = false;  // after this group, lanes whose test failed in its clause are switched off
  const Fetch* fetch = nullptr;
};

// Holds a program in which each routine is a flat list of steps, keyed by the routine's start address.
struct Linear {
  std::map<uint32_t, std::vector<Step>> routines;
};

// Converts a program to the linear form. Fails if its pushes, pops and loops do not balance, or if a reduction such as
// DOT4 does not fill all four vector slots.
Linear linearize(const Program& program);

}  // namespace lanewise::latte
