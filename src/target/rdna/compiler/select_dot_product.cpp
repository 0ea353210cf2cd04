#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {

std::optional<Virtual> select_dot_product(Selection& s, const Operation& sum) {
  const auto words = as_dot_product(s.function, sum.result());
  if (!words) return std::nullopt;
  const auto [a, b] = *words;
  const Chip chip = s.out.gpu().chip;
  // GFX11 uses the `neg` bits to say which sources are signed.
  Modifiers modifiers{.op_sel_hi = 7};
  Opcode opcode = a.is_signed ? Opcode::v_dot4_i32_i8 : Opcode::v_dot4_u32_u8;
  if (exists_on(Opcode::v_dot4_i32_iu8, chip) && (a.is_signed || b.is_signed)) {
    opcode = Opcode::v_dot4_i32_iu8;
    modifiers.neg = (a.is_signed ? 1 : 0) | (b.is_signed ? 2 : 0);
  } else if (a.is_signed != b.is_signed || !exists_on(opcode, chip)) {
    return std::nullopt;
  }
  return s.out.emit(opcode, {s.word(a.word), s.word(b.word), constant(0)}, modifiers);
}

}  // namespace lanewise::rdna
