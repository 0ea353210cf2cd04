#include "maths/integers.h"

namespace lanewise::maths {
namespace {

// Gives the most negative number if `like` is negative, and otherwise the largest.
Expr extreme(Expr like) { return sign_mask(like) ^ like.bits(sign_bit(like.type()) - 1); }

Expr halved(Expr x, Signedness sign) { return sign == Signedness::signed_ ? shift_right_signed(x, 1) : x >> 1U; }

Expr widen(Expr word) { return word.resize_unsigned(Type::i64); }

}  // namespace

Expr add_saturating(Expr a, Expr b, Signedness sign) {
  const Expr sum = a + b;
  if (sign == Signedness::unsigned_) return select(sum < a, -1, sum);
  return select(is_negative((sum ^ a) & (sum ^ b)), extreme(a), sum);
}

Expr subtract_saturating(Expr a, Expr b, Signedness sign) {
  if (sign == Signedness::unsigned_) return a.apply(Op::umax, b) - b;
  const Expr rest = a - b;
  return select(is_negative((a ^ b) & (a ^ rest)), extreme(a), rest);
}

// The full result is twice as wide as the operands. It fits if its high half only extends its low half.
Expr multiply_add_saturating(Expr a, Expr b, Expr addend, Signedness sign) {
  const bool is_signed = sign == Signedness::signed_;
  const auto extension = [&](Expr x) { return is_signed ? sign_mask(x) : x.bits(0); };
  const Expr low = (a * b) + addend;
  const Expr carry = (low < addend).convert(Op::zext, a.type());
  const Expr high = a.apply(is_signed ? Op::smul_high : Op::umul_high, b) + extension(addend) + carry;
  return select(equal(high, extension(low)), low, is_signed ? extreme(high) : low.number(-1));
}

Expr average_down(Expr a, Expr b, Signedness sign) {
  const Expr half_of_unshared = halved(a ^ b, sign);
  return (a & b) + half_of_unshared;
}

Expr average_up(Expr a, Expr b, Signedness sign) {
  const Expr half_of_unshared = halved(a ^ b, sign);
  return (a | b) - half_of_unshared;
}

Expr absolute_difference(Expr a, Expr b, Signedness sign) {
  const bool is_signed = sign == Signedness::signed_;
  return a.apply(is_signed ? Op::smax : Op::umax, b) - a.apply(is_signed ? Op::smin : Op::umin, b);
}

Expr rotate_left(Expr x, Expr count) {
  const Expr steps = count.resize_unsigned(Type::i32);
  return (x << steps) | (x >> -steps);
}

Expr lowest_bit(Expr x) { return select(equal(x, 0), -1, x.apply(Op::trailing_zeros)); }
Expr highest_bit(Expr x) { return (bit_width(x.type()) - 1) - x.apply(Op::leading_zeros); }

Expr join_words(Expr low, Expr high) { return widen(low) | (widen(high) << 32U); }

Expr wide_high_product(Expr a, Expr b, Signedness sign) {
  const auto product = [](Expr x, Expr y) { return widen(x) * widen(y); };
  const Expr first = product(high_word(a), low_word(b)) + widen(low_word(a).apply(Op::umul_high, low_word(b)));
  const Expr second = product(low_word(a), high_word(b)) + widen(low_word(first));
  const Expr high = product(high_word(a), high_word(b)) + widen(high_word(first)) + widen(high_word(second));
  return sign == Signedness::signed_ ? high - (sign_mask(a) & b) - (sign_mask(b) & a) : high;
}

Expr wide_bit_operation(Op op, Expr wide) {
  const Expr low = low_word(wide);
  const Expr high = high_word(wide);
  if (op == Op::bit_count) return widen(low.apply(op) + high.apply(op));
  if (op == Op::bit_reverse) return join_words(high.apply(op), low.apply(op));
  const auto [near, far] = op == Op::leading_zeros ? std::pair(high, low) : std::pair(low, high);
  return widen(select(equal(near, 0), far.apply(op) + 32, near.apply(op)));
}

}  // namespace lanewise::maths
