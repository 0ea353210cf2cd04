// An instruction, with all that can be worked out before it runs.
#pragma once

#include <bitset>
#include <memory>
#include <span>

#include "backend/rdna/isa/instruction.h"
#include "engine/simulation/bit_operations.h"
#include "engine/simulation/fault.h"
#include "support/error.h"

namespace lanewise::rdna::sim {

// Indexed by Register. It never holds `null`.
using RegisterSet = std::bitset<kFirstVgpr + kVgprCount>;
inline const RegisterSet kAllVgprs = ~RegisterSet() << kFirstVgpr;
inline const RegisterSet kExec = RegisterSet(3) << number_of(Register::exec);
inline const RegisterSet kVcc = RegisterSet(3) << number_of(Register::vcc);

inline bool overlap(const RegisterSet& a, const RegisterSet& b) { return (a & b).any(); }
// For messages.
std::string name_of_first(const RegisterSet& registers);

struct Semantics;

struct Step {
  // An ALU instruction's unnamed inputs follow its named ones: the old result, VCC, or SOPK's immediate.
  Instruction instruction;
  std::unique_ptr<Step> second;  // the other half of a VOPD pair
  const Semantics* semantics = nullptr;
  Format format = Format::sopp;
  uint32_t address = 0;  // in bytes
  uint32_t size = 4;
  std::string problem;  // if it must never run

  // These cover both halves of a pair. EXEC is read only where it is more than the mask of active lanes.
  RegisterSet reads;
  RegisterSet writes;
  RegisterSet lane_masks;  // those that a VALU instruction reads a bit for each lane from

  Opcode opcode() const { return instruction.opcode; }
  const Modifiers& modifiers() const { return instruction.modifiers; }
  const Operand& source(uint32_t index) const { return instruction.sources[index]; }
  const Operand& result() const { return instruction.results[0]; }
};

// Of the instruction that the words start with, in a kernel that has so many VGPRs.
Step make_step(std::span<const uint32_t> words, const Gpu& gpu, uint32_t vgprs);

}  // namespace lanewise::rdna::sim
