// Selects the dot products of packed bytes. Which of them a chip has depends on its generation.

#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {
namespace {

// GFX11 replaces v_dot4_i32_i8 by v_dot4_i32_iu8, whose sources may each be signed or unsigned.
Opcode opcode_for(Op op, Chip chip) {
  if (op == Op::udot4) return Opcode::v_dot4_u32_u8;
  return op == Op::sdot4 && exists_on(Opcode::v_dot4_i32_i8, chip) ? Opcode::v_dot4_i32_i8 : Opcode::v_dot4_i32_iu8;
}

}  // namespace

std::vector<Op> dot_products_of(Chip chip) {
  std::vector<Op> ops = {Op::udot4, Op::sdot4, Op::sudot4};
  std::erase_if(ops, [&](Op op) { return !exists_on(opcode_for(op, chip), chip); });
  return ops;
}

Virtual select_dot_product(Selection& s, const Operation& dot) {
  const Opcode opcode = opcode_for(dot.op, s.out.gpu().chip);
  Modifiers modifiers{.op_sel_hi = 7};
  // For this opcode, the `neg` bits do not negate: they say which sources are signed.
  if (opcode == Opcode::v_dot4_i32_iu8) modifiers.neg = dot.op == Op::sdot4 ? 0b11 : 0b01;
  return s.out.emit(opcode, {s.word(dot.operands[0]), s.word(dot.operands[1]), constant(0)}, modifiers);
}

}  // namespace lanewise::rdna
