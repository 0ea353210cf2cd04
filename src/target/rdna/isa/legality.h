// Which instructions the hardware has, and which encoding each takes.
#pragma once

#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

// Describes a rule that the instruction breaks, or returns nothing if it is legal.
std::optional<std::string_view> why_illegal(const Instruction& instruction, const Gpu& gpu);

// Returns the opcode's own format, or VOP3 if the operands or modifiers do not fit that format.
Format encoding_of(const Instruction& instruction, const Gpu& gpu);
bool has_only_short_encoding(Opcode opcode);

// Returns the index of the source that is a literal whatever its value, if the opcode has one, as v_fmaak_f32 does.
std::optional<uint32_t> fixed_literal_source(Opcode opcode);
bool is_literal(const Instruction& instruction, uint32_t source, const Gpu& gpu);

// Gives the inclusive limits of a memory instruction's immediate offset.
struct OffsetRange {
  int32_t least = 0;
  int32_t most = 0;
  bool contains(int64_t offset) const { return offset >= least && offset <= most; }
};
// Returns the values that Modifiers::immediate can hold for this opcode.
OffsetRange immediate_range(Opcode opcode, const Gpu& gpu);

// Returns how many different SGPRs and literals a vector operation can read.
uint32_t constant_bus_limit(Opcode opcode);

}  // namespace lanewise::rdna
