// A kernel as machine SSA, from instruction selection until it is laid out.
#pragma once

#include "ir/instruction.h"
#include "target/machine/program.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

using machine::Bank;
using machine::BlockIndex;
// An operand of machine SSA, as opposed to rdna::Operand, which is on a real register.
using Virtual = machine::Operand;

constexpr Virtual physical(Register reg) { return Virtual::physical(static_cast<machine::Register>(reg)); }

// Operations on lane masks, which have a form for each wave size.
enum class MaskOp : uint8_t {
  s_mov,
  s_not,
  s_and,
  s_or,
  s_xor,
  s_xnor,
  s_andn2,
  s_orn2,
  s_cselect,
  s_lshl,
  s_ff1,
  s_and_saveexec,
  s_andn1_saveexec,
  s_or_saveexec,
};
Opcode opcode_for(MaskOp op, const Gpu& gpu);

// Operations that run with every lane active. They need VGPRs that the allocator never hands out, and are expanded
// after allocation.
enum class Macro : uint8_t {
  combine_lanes,   // a reduction or a scan
  shuffle_halves,  // the part of a wave64 shuffle that reads from the other 32 lanes
};

// Adding a mask to this gives the DPP control that reads from the lane whose number is XORed with the mask.
inline constexpr uint16_t kRowXorMask = 0x160;

// The kinds of memory in machine::Effects.
inline constexpr uint8_t kGlobalMemory = 1;
inline constexpr uint8_t kLds = 2;
inline constexpr uint8_t kScratch = 4;
inline constexpr uint8_t kAllMemory = kGlobalMemory | kLds | kScratch;

// Describes the reduction or scan that a macro stands for.
struct LaneCombination {
  Op op = Op::reduce;
  Op combiner = Op::iadd;
  Type type = Type::i32;
  uint32_t cluster = 0;
};

// Holds the RDNA-specific part of a machine instruction, which refers to it by the index in its `detail`.
struct Detail {
  Modifiers modifiers;
  LaneCombination combination;
  // These describe an access to one dword, which merge_accesses may make part of a wider one.
  bool can_merge = false;
  bool can_read_beyond = false;
  uint8_t address_alignment = 1;  // of the address before the immediate is added, in bytes
};

// Holds the output of instruction selection, on which the later steps of the RDNA back end work.
struct Selected {
  Gpu gpu;
  machine::Program program;
  std::vector<Detail> details = {{}};  // the first entry is for instructions that need no detail
  uint32_t whole_wave_vgprs = 0;       // how many VGPRs the macros need

  const Detail& detail_of(const machine::Instruction& instruction) const { return details[instruction.detail]; }
  uint32_t add(const Detail& detail) {
    details.push_back(detail);
    return static_cast<uint32_t>(details.size() - 1);
  }
};

inline Opcode opcode_of(const machine::Instruction& instruction) { return static_cast<Opcode>(instruction.opcode); }
inline bool is(const machine::Instruction& instruction, Opcode opcode) {
  return instruction.kind == machine::Instruction::Kind::native && opcode_of(instruction) == opcode;
}

std::string print(const Selected& selected);

}  // namespace lanewise::rdna
