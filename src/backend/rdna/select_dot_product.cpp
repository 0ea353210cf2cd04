// The IR has only scalars, so a dot product of packed bytes arrives as the sum of four products.

#include "backend/rdna/selection.h"

namespace lanewise::rdna {
namespace {

struct Byte {
  Value word;
  Bits index = 0;
  bool is_signed = false;
};

// Of `word >> 8 * index`.
Byte low_byte_of(const Function& function, Value value, bool is_signed) {
  const Operation* shift = function.producer(value, Op::lshr);
  const std::optional<Bits> count = shift != nullptr ? function.constant(shift->operands[1]) : std::nullopt;
  if (!count || *count % 8 != 0 || *count >= 32) return {value, 0, is_signed};
  return {shift->operands[0], *count / 8, is_signed};
}

std::optional<Byte> as_byte(const Function& function, Value value) {
  if (const Operation* extension = function.producer(value, Op::sext)) {
    const Operation* cut = function.producer(extension->operands[0], Op::itrunc);
    if (cut == nullptr || function.type(cut->result()) != Type::i8) return std::nullopt;
    return low_byte_of(function, cut->operands[0], true);
  }
  if (const Operation* mask = function.producer(value, Op::iand);
      mask != nullptr && function.constant(mask->operands[1]) == 0xff)
    return low_byte_of(function, mask->operands[0], false);
  const Byte top = low_byte_of(function, value, false);
  return top.index == 3 ? std::optional(top) : std::nullopt;
}

// Checks that `product` multiplies this byte of two words, the same ones as before.
bool match(const Function& function, Value product, Bits index, std::optional<std::array<Byte, 2>>& words) {
  const Operation* multiply = function.producer(product, Op::imul);
  if (multiply == nullptr) return false;
  const std::optional<Byte> a = as_byte(function, multiply->operands[0]);
  const std::optional<Byte> b = as_byte(function, multiply->operands[1]);
  if (!a || !b || a->index != index || b->index != index) return false;
  if (!words) words = {*a, *b};
  const auto is_like = [](const Byte& x, const Byte& y) { return x.word == y.word && x.is_signed == y.is_signed; };
  return is_like(*a, (*words)[0]) && is_like(*b, (*words)[1]);
}

}  // namespace

std::optional<Virtual> select_dot_product(Selection& s, const Operation& sum) {
  std::optional<std::array<Byte, 2>> words;
  Value rest = sum.result();
  for (Bits index = 3; index > 0; --index) {
    const Operation* partial = s.function.producer(rest, Op::iadd);
    if (partial == nullptr || !match(s.function, partial->operands[1], index, words)) return std::nullopt;
    rest = partial->operands[0];
  }
  if (!match(s.function, rest, 0, words) || !words) return std::nullopt;
  const auto [a, b] = *words;
  const Chip chip = s.out.gpu().chip;
  // GFX11 has a bit for each side's sign, where other instructions have `neg`.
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
