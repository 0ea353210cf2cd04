// Before: nothing divides 64-bit integers.
// After: 64-bit integers are only added, subtracted, multiplied, combined bit by bit, shifted, compared, selected and
// resized. A float converts only to the next size of float, or to or from an i32. An f16 converts only to and from f32.

#include "ir/rewriter.h"
#include "maths/integers.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

using maths::high_word;
using maths::low_word;

constexpr double kWord = 0x1p32;

Expr unsigned_to_float(Expr number, Type type) {
  if (type == Type::f64) {
    const Expr upper = high_word(number).convert(Op::u_to_f, type);
    return fma(upper, upper.number(kWord), low_word(number).convert(Op::u_to_f, type));
  }
  // The leading 32 bits are converted, with a sticky bit for the rest.
  const Expr shift = high_word(number).apply(Op::leading_zeros);
  const Expr shifted = number << shift;
  const Expr rounded = (high_word(shifted) | low_word(shifted).apply(Op::umin, 1)).convert(Op::u_to_f, Type::f32);
  return (rounded * (((127 + 32) - shift) << 23U).as(Type::f32)).convert(Op::fconvert, type);
}

Expr signed_to_float(Expr number, Type type) {
  const Expr magnitude = unsigned_to_float(negated_by(number, sign_mask(number)), type);
  return select(is_negative(number), -magnitude, magnitude);
}

// Converts a float to an unsigned i64, one word at a time. A negative number or a NaN gives 0, and a number that is too
// large gives all ones.
Expr float_to_unsigned(Expr number) {
  const Expr positive = number.apply(Op::fmax, 0);
  const Expr upper = (positive * (1 / kWord)).apply(Op::trunc).apply(Op::fmin, kWord);
  const Expr whole = maths::join_words(fma(upper, upper.number(-kWord), positive).convert(Op::f_to_u, Type::i32),
                                       upper.convert(Op::f_to_u, Type::i32));
  return select(upper < kWord, whole, -1);
}

Expr float_to_signed(Expr number) {
  const Expr magnitude = float_to_unsigned(abs(number));
  const Expr sign = -is_negative(number).convert(Op::zext, Type::i64);
  const Expr limit = magnitude.bits(sign_bit(Type::i64) - 1) - sign;
  return negated_by(select(magnitude < limit, magnitude, limit), sign);
}

std::optional<Expr> lower_integer(Op op, Expr a, Expr b) {
  switch (op) {
    case Op::umin: return select(a < b, a, b);
    case Op::umax: return select(a < b, b, a);
    case Op::smin: return select(a.apply(Op::slt, b), a, b);
    case Op::smax: return select(a.apply(Op::slt, b), b, a);
    case Op::iabs: return negated_by(a, sign_mask(a));
    case Op::umul_high: return wide_high_product(a, b, maths::Signedness::unsigned_);
    case Op::smul_high: return wide_high_product(a, b, maths::Signedness::signed_);
    case Op::bit_count:
    case Op::bit_reverse:
    case Op::leading_zeros:
    case Op::trailing_zeros: return maths::wide_bit_operation(op, a);
    default: return std::nullopt;
  }
}

std::optional<Expr> lower_conversion(Op op, Expr a, Type result) {
  const Type source = a.type();
  if (op == Op::fconvert) {
    if (source == Type::f64 && result == Type::f16) return double_to_half(a);
    return source == Type::f16 ? std::optional(a.convert(op, Type::f32).convert(op, result)) : std::nullopt;
  }
  if (op == Op::u_to_f || op == Op::s_to_f) {
    if (source == Type::i64) return op == Op::u_to_f ? unsigned_to_float(a, result) : signed_to_float(a, result);
    // Going to f16 by way of f32 is safe from double rounding, since any integer that the f32 rounds overflows an f16.
    return result == Type::f16 ? std::optional(a.convert(op, Type::f32).convert(Op::fconvert, result)) : std::nullopt;
  }
  if (op != Op::f_to_u && op != Op::f_to_s) return std::nullopt;
  const Expr number = source == Type::f16 ? a.convert(Op::fconvert, Type::f32) : a;
  if (result != Type::i64) return number.convert(op, result);
  return op == Op::f_to_u ? float_to_unsigned(number) : float_to_signed(number);
}

}  // namespace

void lower_wide_operations(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    function = replace_values(function, [&](Builder& out, const Instruction& instruction, auto operands) {
      if (!has(instruction.op, Property::arithmetic)) return std::optional<Value>();
      const Expr a(out, operands.front());
      std::optional<Expr> lowered = lower_conversion(instruction.op, a, function.type(instruction.result()));
      if (!lowered && a.type() == Type::i64) lowered = lower_integer(instruction.op, a, a.with(operands.back()));
      return std::optional<Value>(lowered);
    });
  }
}

}  // namespace lanewise
