// Detects hazards, which are sequences of instructions that a chip does not interlock. They have the names that LLVM
// and Mesa give them. Each rule watches the instructions that a wave really executes, so it needs no control-flow
// analysis.
#pragma once

#include <vector>

#include "target/rdna/simulator/step.h"

namespace lanewise::rdna::sim {

// Returns why the instruction is unsafe on this chip wherever it stands, or an empty string if it is not.
std::string forbidden_form(const Instruction& instruction, const Gpu& gpu);

// Detects one sequence of instructions that the hardware would run wrongly. Each subclass is one such hazard.
class HazardRule {
 public:
  virtual ~HazardRule() = default;
  // Throws an Objection if the step completes the hazard, and otherwise updates the rule's state.
  virtual void check(const Step& step) = 0;
};

// Returns the rules for one chip and wave size, in their initial states.
std::vector<std::unique_ptr<HazardRule>> hazard_rules(const Gpu& gpu);

}  // namespace lanewise::rdna::sim
