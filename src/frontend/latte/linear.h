// The linear form: one sequence for each routine, with no clauses and no jumps, and with every change to the stack of
// masks as a step of its own. It points into its Program.
#pragma once

#include "frontend/latte/program.h"

namespace lanewise::latte {

struct Step {
  enum class Kind : uint8_t {
    group,
    fetch,
    transfer,
    push,
    test,   // lanes that fail the condition of its control-flow instruction are switched off
    else_,  // among the lanes that were on at the push, the others are on
    pop,
    break_,     // for the lanes whose test failed, in the clause before it
    continue_,  // likewise
    loop,
    end_loop,
    control,  // any other control-flow instruction that does something
  };

  Kind kind;
  const ControlFlow* origin;
  uint32_t depth = 0;  // of pushes and loops
  // Of a group: one slot each, but for a reduction's four.
  std::vector<std::span<const Alu>> operations;
  uint32_t number = 0;
  bool masks = false;  // after this group, lanes whose test failed in its clause are switched off
  const Fetch* fetch = nullptr;
};

struct Linear {
  std::map<uint32_t, std::vector<Step>> routines;
};

// Fails if the stack does not balance, or a reduction lacks a slot.
Linear linearize(const Program& program);

}  // namespace lanewise::latte
