// A decoded instruction, with all that can be worked out about it before it runs.
#pragma once

#include <bitset>
#include <memory>
#include <span>

#include "support/error.h"
#include "target/machine/simulation/bit_operations.h"
#include "target/machine/simulation/fault.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna::sim {

// A set of registers, indexed by their Register numbers. It never holds `null`.
using RegisterSet = std::bitset<kFirstVgpr + kVgprCount>;
inline const RegisterSet kAllVgprs = ~RegisterSet() << kFirstVgpr;
inline const RegisterSet kExec = RegisterSet(3) << number_of(Register::exec);
inline const RegisterSet kVcc = RegisterSet(3) << number_of(Register::vcc);

inline bool overlap(const RegisterSet& a, const RegisterSet& b) { return (a & b).any(); }
// Names the lowest register of the set, for error messages.
std::string name_of_first(const RegisterSet& registers);

struct Semantics;

// Holds a decoded instruction with all that the simulator can work out about it before it runs.
struct Step {
  // An ALU instruction's implicit inputs are appended to its sources: the old result, VCC, or SOPK's immediate.
  Instruction instruction;
  std::unique_ptr<Step> second;  // the other half of a VOPD pair
  const Semantics* semantics = nullptr;
  Format format = Format::sopp;
  uint32_t address = 0;  // in bytes
  uint32_t size = 4;
  std::string problem;  // why it must never run; empty if it may

  // These cover both halves of a VOPD pair. EXEC counts as read only where it is used as more than the mask of active
  // lanes.
  RegisterSet reads;
  RegisterSet writes;
  RegisterSet lane_masks;  // the registers that a VALU instruction reads as lane masks

  Opcode opcode() const { return instruction.opcode; }
  const Modifiers& modifiers() const { return instruction.modifiers; }
  const Operand& source(uint32_t index) const { return instruction.sources[index]; }
  const Operand& result() const { return instruction.results[0]; }
};

// Decodes the instruction at the start of the words, for a kernel that has `vgprs` VGPRs.
Step make_step(std::span<const uint32_t> words, const Gpu& gpu, uint32_t vgprs);

}  // namespace lanewise::rdna::sim
