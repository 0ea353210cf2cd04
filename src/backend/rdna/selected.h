// A kernel as machine SSA, from instruction selection until it is laid out.
#pragma once

#include "backend/machine/program.h"
#include "backend/rdna/isa/instruction.h"
#include "ir/instruction.h"

namespace lanewise::rdna {

using machine::Bank;
using machine::BlockIndex;
// An operand before allocation.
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

// What needs every lane, and so registers that no lane's values are ever given.
enum class Macro : uint8_t {
  combine_lanes,   // a reduction or a scan
  shuffle_halves,  // in wave64, for the lanes that read from the other half
};

// The DPP control that reads from the lane whose number differs by a mask, which is added to this.
inline constexpr uint16_t kRowXorMask = 0x160;

// The kinds of memory in machine::Effects.
inline constexpr uint8_t kGlobalMemory = 1;
inline constexpr uint8_t kLds = 2;
inline constexpr uint8_t kScratch = 4;
inline constexpr uint8_t kAllMemory = kGlobalMemory | kLds | kScratch;

struct LaneCombination {
  Op op = Op::reduce;
  Op combiner = Op::iadd;
  Type type = Type::i32;
  uint32_t cluster = 0;
};

struct Detail {
  Modifiers modifiers;
  LaneCombination combination;
  // Of an access to one dword, which may become part of a wider one.
  bool can_merge = false;
  bool can_read_beyond = false;
  uint8_t address_alignment = 1;  // in bytes, without the immediate
};

struct Selected {
  Gpu gpu;
  machine::Program program;
  std::vector<Detail> details = {{}};  // an instruction with nothing to add has the first
  uint32_t whole_wave_vgprs = 0;       // that its macros need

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
