// The rules for bits are those of MemorySanitizer (Stepanov and Serebryany, CGO 2015).

#include "tools/sanitizer/values/definedness.h"

#include <algorithm>

#include "maths/integers.h"
#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

// This has every seventh bit set, so a product with it moves four neighbouring bits into four bytes, or back.
constexpr uint32_t kEverySeventhBit = 0x0020'4081;

Expr nonzero_bytes_of_word(Expr word) {
  const Expr top_bits = (((word & 0x7f7f'7f7f) + 0x7f7f'7f7f) | word) & 0x8080'8080;
  return (top_bits * kEverySeventhBit) >> 28U;
}

Expr word_of_bytes(Expr bytes) { return (((bytes & 0xf) * kEverySeventhBit) & 0x0101'0101) * 0xff; }

// Gives the undefined bits of `a & b` from those of its operands.
Expr bits_of_and(Expr of_a, Expr of_b, Expr a, Expr b) { return (of_a & (b | of_b)) | (of_b & a); }

Expr moved_bits(Op op, Type result, const Exprs& operands, std::span<const Definedness> states) {
  const Expr first = states[0].bits_as(operands[0].type());
  if (operands.size() == 1) return first.convert(op, result);
  if (op == Op::shl || op == Op::lshr || op == Op::ashr)
    return first.apply(op, operands[1]) | Definedness{states[1].origin}.bits_as(result);
  const Expr second = states[1].bits_as(result);
  if (op == Op::ixor) return first | second;
  if (op == Op::iand) return bits_of_and(first, second, operands[0], operands[1]);
  const Expr not_first = ~operands[0];
  return bits_of_and(first, second, not_first, ~operands[1]);
}

Definedness of_select(Type result, Expr condition, std::span<const Definedness> states) {
  const Definedness& yes = states[1];
  const Definedness& no = states[2];
  Definedness chosen{select(condition, yes.origin, no.origin), std::nullopt, yes.may_be_copy || no.may_be_copy};
  if (yes.bits || no.bits) {
    const Expr if_yes = yes.bits_as(result);
    chosen.bits = select(condition, if_yes, no.bits_as(result));
  }
  if (states[0].is_always_defined()) return chosen;
  const Definedness of_choice = states[0].computed();
  chosen.origin = select(differs(of_choice.origin, 0), of_choice.origin, chosen.origin);
  if (chosen.bits) chosen.bits = *chosen.bits | of_choice.bits_as(result);
  return chosen;
}

}  // namespace

Expr Definedness::bits_as(Type type) const {
  if (bits) return *bits;
  const Expr none = origin.with(origin.builder().constant(type, 0));
  return select(differs(origin, 0), ~none, none);
}

Expr Definedness::bytes_as(Type type) const {
  if (!bits) return select(differs(origin, 0), origin.bits(low_bits(byte_size(type))), 0);
  const Expr low = nonzero_bytes_of_word(bits->resize_unsigned(Type::i32));
  return type == Type::i64 ? low | (nonzero_bytes_of_word(maths::high_word(*bits)) << 4U) : low;
}

Definedness Definedness::computed() const { return {may_be_copy ? origin & origin.bits(~origin::kIsCopy) : origin}; }

Expr bits_of_bytes(Expr bytes, Type type) {
  const Expr low = word_of_bytes(bytes).resize_unsigned(type);
  return type == Type::i64 ? low | (word_of_bytes(bytes >> 4U).resize_unsigned(type) << 32U) : low;
}

Definedness any_of(Builder& out, std::span<const Definedness> all) {
  Definedness found{{out, out.i32(0)}};
  for (const Definedness& state : all) {
    if (state.is_always_defined() || Value{state.origin} == Value{found.origin}) continue;
    found.origin = found.is_always_defined() ? state.origin : found.origin.apply(Op::umax, state.origin);
    found.may_be_copy |= state.may_be_copy;
  }
  return found;
}

bool moves_bits(Op op) {
  constexpr std::array kMoving = {Op::iand, Op::ior,  Op::ixor, Op::shl,   Op::lshr,
                                  Op::ashr, Op::zext, Op::sext, Op::itrunc};
  return std::ranges::count(kMoving, op) != 0;
}

Definedness propagate(Op op, Type result, const Exprs& operands, std::span<const Definedness> states) {
  if (op == Op::select) return of_select(result, operands[0], states);
  Definedness found = any_of(operands[0].builder(), states);
  if (op == Op::bitcast || found.is_always_defined()) return found;
  if (moves_bits(op)) {
    const Expr bits = moved_bits(op, result, operands, states);
    const bool may_lose_bits = op != Op::zext && op != Op::sext && op != Op::ixor;
    if (may_lose_bits) found.origin = select(differs(bits, 0), found.origin, 0);
    if (result != Type::i1) found.bits = bits;
    return found;
  }
  found = found.computed();
  for (size_t i = 0; op == Op::imul && i < operands.size(); ++i) {
    // A factor that is a defined 0 hides whatever the other one is.
    if (states[1 - i].is_always_defined() || known(operands[i]).value_or(0) != 0) continue;
    const Expr is_zero = equal(operands[i], 0);
    found.origin = select(is_zero & equal(states[i].origin, 0), 0, found.origin);
  }
  return found;
}

}  // namespace lanewise::sanitizer
