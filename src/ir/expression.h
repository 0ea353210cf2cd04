// Builds arithmetic with C++ operators, so that a formula in the IR reads like the formula.
#pragma once

#include <span>

#include "ir/builder.h"

namespace lanewise {

// Pairs a value with its builder, so that C++ operators on it emit IR instructions.
class Expr {
 public:
  Expr(Builder& builder, Value value) : builder_(&builder), value_(value) {}

  operator Value() const { return value_; }  // NOLINT(google-explicit-constructor): an Expr is a Value
  Builder& builder() const { return *builder_; }
  Type type() const { return builder_->type(value_); }

  // Makes a constant of this expression's type.
  Expr number(double number) const {
    return bits(is_float(type()) ? from_double(type(), number) : static_cast<Bits>(static_cast<int64_t>(number)));
  }
  Expr bits(Bits bits) const { return with(builder_->constant(type(), bits)); }
  Expr with(Value value) const { return {*builder_, value}; }

  // Emits `op` with this expression as its first operand.
  template <std::convertible_to<Value>... Rest>
  Expr apply(Op op, Rest... rest) const {
    return with(builder_->emit(op, {value_, rest...}));
  }
  Expr apply(Op op, double right) const { return apply(op, number(right)); }

  Expr convert(Op op, Type result) const { return with(builder_->convert(op, value_, result)); }
  Expr as(Type result) const { return convert(Op::bitcast, result); }
  Expr as_integer() const { return as(integer_type(bit_width(type()))); }
  Expr resize_unsigned(Type result) const { return resize(Op::zext, result); }
  Expr resize_signed(Type result) const { return resize(Op::sext, result); }

 private:
  Expr resize(Op extend, Type result) const {
    return convert(bit_width(result) < bit_width(type()) ? Op::itrunc : extend, result);
  }

  Builder* builder_;
  Value value_;
};

// Each C++ operator emits the IR's float operation if its operands are floats, and otherwise the unsigned integer one.
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone)
#define LANEWISE_OPERATOR(symbol, on_integers, on_floats)                                                          \
  inline Expr operator symbol(Expr a, Expr b) { return a.apply(is_float(a.type()) ? on_floats : on_integers, b); } \
  inline Expr operator symbol(Expr a, double b) { return a symbol a.number(b); }                                   \
  inline Expr operator symbol(double a, Expr b) { return b.number(a) symbol b; }
LANEWISE_OPERATOR(+, Op::iadd, Op::fadd)
LANEWISE_OPERATOR(-, Op::isub, Op::fsub)
LANEWISE_OPERATOR(*, Op::imul, Op::fmul)
LANEWISE_OPERATOR(/, Op::udiv, Op::fdiv)
LANEWISE_OPERATOR(<, Op::ult, Op::flt)
LANEWISE_OPERATOR(<=, Op::ule, Op::fle)
LANEWISE_OPERATOR(&, Op::iand, Op::iand)
LANEWISE_OPERATOR(|, Op::ior, Op::ior)
LANEWISE_OPERATOR(^, Op::ixor, Op::ixor)
#undef LANEWISE_OPERATOR
// NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone)

inline Expr operator-(Expr a) { return is_float(a.type()) ? a.apply(Op::fneg) : 0 - a; }
inline Expr operator~(Expr a) { return a ^ a.bits(~Bits{0}); }
inline Expr operator<<(Expr a, Expr count) { return a.apply(Op::shl, count.resize_unsigned(Type::i32)); }
inline Expr operator>>(Expr a, Expr count) { return a.apply(Op::lshr, count.resize_unsigned(Type::i32)); }
inline Expr operator<<(Expr a, unsigned count) { return a.apply(Op::shl, a.builder().i32(count)); }
inline Expr operator>>(Expr a, unsigned count) { return a.apply(Op::lshr, a.builder().i32(count)); }
inline Expr shift_right_signed(Expr a, unsigned count) { return a.apply(Op::ashr, a.builder().i32(count)); }

// Gives all ones if the integer is negative, and otherwise 0.
inline Expr sign_mask(Expr a) { return shift_right_signed(a, bit_width(a.type()) - 1); }
inline Expr negated_by(Expr a, Expr mask) { return (a ^ mask) - mask; }

inline Expr equal(Expr a, Expr b) { return a.apply(is_float(a.type()) ? Op::feq : Op::ieq, b); }
inline Expr equal(Expr a, double b) { return equal(a, a.number(b)); }
inline Expr differs(Expr a, Expr b) { return a.apply(is_float(a.type()) ? Op::fne : Op::ine, b); }
inline Expr differs(Expr a, double b) { return differs(a, a.number(b)); }
inline Expr is_nan(Expr a) { return differs(a, a); }
inline Expr is_negative(Expr a) { return a.as_integer().apply(Op::slt, 0); }  // by its sign bit

inline Expr select(Expr condition, Expr yes, Expr no) { return condition.apply(Op::select, yes, no); }
inline Expr select(Expr condition, double yes, Expr no) { return select(condition, no.number(yes), no); }
inline Expr select(Expr condition, Expr yes, double no) { return select(condition, yes, yes.number(no)); }

inline Expr abs(Expr a) { return a.apply(Op::fabs); }
inline Expr sqrt(Expr a) { return a.apply(Op::sqrt); }
inline Expr fma(Expr a, Expr b, Expr c) { return a.apply(Op::fma, b, c); }
inline Expr clamp(Expr a, double low, double high) {
  const bool floating = is_float(a.type());
  return a.apply(floating ? Op::fmax : Op::smax, low).apply(floating ? Op::fmin : Op::smin, high);
}

inline Expr copy_sign(Expr magnitude, Expr sign) {
  const Expr bits = abs(magnitude).as_integer();
  return (bits | (sign.as_integer() & bits.bits(sign_bit(sign.type())))).as(magnitude.type());
}

// Converts by way of an f32 that is rounded to odd, so that rounding twice gives the same result as rounding once.
inline Expr double_to_half(Expr wide) {
  const Expr nearest = wide.convert(Op::fconvert, Type::f32);
  const Expr back = nearest.convert(Op::fconvert, Type::f64);
  const Expr toward_zero = nearest.as_integer() - (abs(wide) < abs(back)).convert(Op::zext, Type::i32);
  const Expr odd = toward_zero | differs(wide, back).convert(Op::zext, Type::i32);
  return odd.as(Type::f32).convert(Op::fconvert, Type::f16);
}

// Evaluates a polynomial by Horner's rule. The first coefficient is the constant term.
inline Expr polynomial(Expr x, std::span<const double> coefficients) {
  Expr sum = x.number(coefficients.back());
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = fma(sum, x, x.number(coefficients[i]));
  return sum;
}

}  // namespace lanewise
