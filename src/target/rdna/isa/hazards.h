// What the hazard rules of the two generations share. The README lists the hazards.
#pragma once

#include <bitset>

#include "target/rdna/isa/accesses.h"

namespace lanewise::rdna {

void fix_gfx10_1_hazards(Code& code, const Gpu& gpu);
void fix_gfx11_hazards(Code& code, const Gpu& gpu);

// A set of scalar registers: the SGPRs, VCC, M0 and EXEC.
using ScalarSet = std::bitset<kExec.end>;

inline ScalarSet scalars_in(RegisterRange range) {
  return range.is_vector() ? ScalarSet() : ~ScalarSet() >> (kExec.end - (range.end - range.first)) << range.first;
}

inline ScalarSet scalars_in(const RegisterRanges& ranges) {
  ScalarSet set;
  for (const RegisterRange range : ranges)
    if (!range.is_vector()) set |= scalars_in(range);
  return set;
}

// Returns the instruction that avoids VcmpxPermlaneHazard when it is put before a permlane that would be the next
// vector operation after v_cmpx, or nothing for any other opcode. A v_nop would not do, as it never reaches the vector
// unit.
inline std::optional<Instruction> spacer_for_permlane(const Instruction& instruction) {
  if (!is_permlane16(instruction.opcode) && instruction.opcode != Opcode::v_permlane64_b32) return std::nullopt;
  return Instruction{Opcode::v_mov_b32, {instruction.sources[0]}, {instruction.sources[0]}};
}

}  // namespace lanewise::rdna
