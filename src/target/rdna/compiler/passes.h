// The steps that turn selected instructions into Code. Each is in a file of the same name, which opens with the step's
// contract.
#pragma once

#include "target/rdna/compiler/selected.h"
#include "target/rdna/isa/binary.h"

namespace lanewise::rdna {

void combine(Selected& selected);
void merge_accesses(Selected& selected);

// Registers and memory that lie beyond what the allocator handed out.
struct Frame {
  Register spare_sgpr{};      // used to swap SGPRs, and to hold scratch offsets too large for an immediate
  Register whole_wave{};      // the first of the VGPRs that macros use with all lanes active
  Register spill_lanes{};     // the first VGPR that holds spilled scalars
  Register shared{};          // the first shared VGPR, whose storage both halves of a wave64 share
  uint32_t spill_offset = 0;  // where the vector spill slots start in scratch
};

// A block of hardware instructions, whose branch is kept separately until the blocks are laid out.
struct LoweredBlock {
  std::vector<Instruction> instructions;
  std::optional<BlockIndex> next;  // the successor if no branch is taken; empty at the program's end
  std::optional<Opcode> branch;
  BlockIndex target = 0;
};

std::vector<LoweredBlock> lower(const Selected& selected, const Frame& frame, const Binary& binary);
void expand_macro(const Selected& selected, const Frame& frame, const machine::Instruction& macro,
                  std::vector<Instruction>& out);
void shorten(Instruction& instruction, const Gpu& gpu);
Code lay_out(std::vector<LoweredBlock> blocks, const Gpu& gpu);

inline Register register_of(const Virtual& operand) {
  return operand.is_in(Bank::vector) ? vgpr(operand.reg) : sgpr(operand.reg);
}

}  // namespace lanewise::rdna
