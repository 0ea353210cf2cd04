// Before: anything.
// After: each arithmetic operation means what its SPIR-V instruction does. Shift counts are in range, divisors are
// safe, and bits are counted only in 32-bit integers. Nothing takes a signed remainder, which Vulkan leaves undefined
// for negative numbers.

#include <cmath>

#include "analysis/ranges.h"
#include "analysis/uses.h"
#include "ir/rewriter.h"
#include "maths/integers.h"
#include "spirv/write/passes.h"

namespace lanewise::to_spirv {
namespace {

Expr safe_divisor(Expr dividend, Expr divisor, bool is_signed, const Range& range) {
  const bool may_be_minus_one = is_signed && range.max >= sign_bit(divisor.type()) &&
                                (range.min != range.max || range.max == ~Bits{0} >> (64 - bit_width(divisor.type())));
  if (may_be_minus_one)
    divisor = select(equal(divisor, -1) & equal(dividend, dividend.bits(sign_bit(dividend.type()))), 1, divisor);
  return range.min == 0 ? select(equal(divisor, 0), 1, divisor) : divisor;
}

// Counts or reverses the bits of an integer that is not an i32.
Expr on_words(Op op, Expr value) {
  const Type type = value.type();
  if (type == Type::i64) return maths::wide_bit_operation(op, value);
  const unsigned width = bit_width(type);
  const Expr word = value.resize_unsigned(Type::i32);
  if (op == Op::trailing_zeros) return (word | (1U << width)).apply(op).resize_unsigned(type);
  const Expr whole = word.apply(op);
  return (op == Op::bit_reverse ? whole >> (32 - width) : whole - (op == Op::leading_zeros ? 32 - width : 0))
      .resize_unsigned(type);
}

// GLSL has a high multiplication only for 32 bits, so other widths are expanded.
Expr high_product(Expr a, Expr b, maths::Signedness sign) {
  const Type type = a.type();
  if (type == Type::i32) return a.apply(sign == maths::Signedness::signed_ ? Op::smul_high : Op::umul_high, b);
  if (type == Type::i64) return wide_high_product(a, b, sign);
  return ((resize(a, Type::i32, sign) * resize(b, Type::i32, sign)) >> bit_width(type)).resize_unsigned(type);
}

// Rewrites one arithmetic operation whose meaning in the IR differs from that of its SPIR-V instruction.
class Lowering {
 public:
  Lowering(const Module& module, Audience audience)
      : function_(module.entry()), ranges_(function_, module.interface), uses_(function_), audience_(audience) {}

  std::optional<Value> operator()(Builder& out, const Instruction& it, std::span<const Value> operands) const {
    if (!has(it.op, Property::arithmetic)) return std::nullopt;
    const Expr a(out, operands.front());
    const Expr b(out, operands.back());
    const Range& range = ranges_[it.operands.back()];
    const Type type = function_.type(it.result());
    switch (it.op) {
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return a.apply(it.op, range.max < bit_width(type) ? b : b & (bit_width(type) - 1));
      case Op::udiv:
      case Op::urem:
      case Op::sdiv: return a.apply(it.op, safe_divisor(a, b, it.op == Op::sdiv, range));
      case Op::srem: {
        const Expr divisor = safe_divisor(a, b, true, range);
        return a - (a.apply(Op::sdiv, divisor) * divisor);
      }
      case Op::bit_count:
      case Op::bit_reverse:
      case Op::leading_zeros:
      case Op::trailing_zeros: return type == Type::i32 ? a.apply(it.op) : on_words(it.op, a);
      case Op::umul_high: return high_product(a, b, maths::Signedness::unsigned_);
      case Op::smul_high: return high_product(a, b, maths::Signedness::signed_);
      case Op::zext: return a.type() == Type::i1 ? select(a, 1, a.with(out.constant(type, 0))) : a.convert(it.op, type);
      case Op::advance: return (a.as(Type::i64) + b).as(Type::ptr);
      case Op::reciprocal: return 1 / a;
      case Op::fadd: return as_difference(a, b);
      case Op::fmul:
      case Op::fmul_zero: return as_plainer_product(it, a, b);
      default: return std::nullopt;
    }
  }

 private:
  static std::optional<Value> as_difference(Expr a, Expr b) {
    for (const auto& [kept, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (const Instruction* negation = a.builder().function().producer(other, Op::fneg))
        return kept - a.with(negation->operands[0]);
    }
    return std::nullopt;
  }

  // Simplifies a product: x * -1 becomes -x, and an fmul may become a division. An fmul_zero becomes an fmul if it is a
  // square or has a normal constant as a factor, because the two then differ only in the sign of a zero.
  std::optional<Value> as_plainer_product(const Instruction& product, Expr a, Expr b) const {
    const double factor = to_double(b.type(), function_.constant(product.operands[1]).value_or(0));
    if (factor == -1) return -a;
    if (product.op == Op::fmul) return as_quotient(product, a, b);
    return product.operands[0] == product.operands[1] || std::isnormal(factor) ? std::optional<Value>(a * b)
                                                                               : std::nullopt;
  }

  std::optional<Value> as_quotient(const Instruction& product, Expr a, Expr b) const {
    for (size_t i = 0; i < 2 && audience_ == Audience::people && !product.attributes.exact; ++i) {
      const Value factor = product.operands[i];
      const Instruction* lowered = a.builder().function().producer(i == 0 ? a : b, Op::fdiv);
      if (lowered != nullptr && function_.producer(factor, Op::reciprocal) != nullptr && uses_.of(factor).size() == 1)
        return (i == 0 ? b : a) / a.with(lowered->operands[1]);
    }
    return std::nullopt;
  }

  const Function& function_;
  Ranges ranges_;
  Uses uses_;
  Audience audience_;
};

}  // namespace

void lower_arithmetic(Module& module, Audience audience) {
  const Lowering lowering(module, audience);
  module.functions.back() = replace_values(module.entry(), std::cref(lowering));
}

}  // namespace lanewise::to_spirv
