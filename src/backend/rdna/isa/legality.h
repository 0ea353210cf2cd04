// Which instructions the hardware has, and which encoding each takes.
#pragma once

#include "backend/rdna/isa/instruction.h"

namespace lanewise::rdna {

// The rule that the instruction breaks, if any.
std::optional<std::string_view> why_illegal(const Instruction& instruction, const Gpu& gpu);

// The opcode's own format, or VOP3 where the operands do not fit that.
Format encoding_of(const Instruction& instruction, const Gpu& gpu);
bool has_only_short_encoding(Opcode opcode);

// The source that is a literal whatever its value, as in v_fmaak_f32.
std::optional<uint32_t> fixed_literal_source(Opcode opcode);
bool is_literal(const Instruction& instruction, uint32_t source, const Gpu& gpu);

struct OffsetRange {
  int32_t least = 0;
  int32_t most = 0;
  bool contains(int64_t offset) const { return offset >= least && offset <= most; }
};
// What Modifiers::immediate can hold.
OffsetRange immediate_range(Opcode opcode, const Gpu& gpu);

// How many different SGPRs and literals a vector operation can read.
uint32_t constant_bus_limit(Opcode opcode);

}  // namespace lanewise::rdna
