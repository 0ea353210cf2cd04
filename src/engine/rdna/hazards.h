// Sequences of instructions that a chip does not interlock. They go by the names that LLVM and Mesa give them.
// Each rule watches the instructions that a wave really executes, so it needs no control-flow analysis.
#pragma once

#include <vector>

#include "engine/rdna/step.h"

namespace lanewise::rdna::sim {

// Why the instruction is unsafe on this chip wherever it stands, or empty.
std::string forbidden_form(const Instruction& instruction, const Gpu& gpu);

class HazardRule {
 public:
  virtual ~HazardRule() = default;
  // Objects to the step, or remembers what it starts and ends.
  virtual void check(const Step& step) = 0;
};

// The rules of one chip and wave size, in their initial states.
std::vector<std::unique_ptr<HazardRule>> hazard_rules(const Gpu& gpu);

}  // namespace lanewise::rdna::sim
