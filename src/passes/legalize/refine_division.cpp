// Before: use_estimates has run, so any f32 division that remains must round correctly.
// After: nothing divides f32. The quotient is refined from `reciprocal`, which may be a few ulp off and may flush
// subnormals. Operands near the ends of the range take a slower path, which divides their significands.

#include <limits>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

constexpr unsigned kFractionBits = 23;
constexpr double kFractionMask = 0x007fffff;
constexpr double kImplicitBit = 0x00800000;
constexpr double kBitsOfOne = 0x3f800000;
constexpr double kBitsOfInfinity = 0x7f800000;
constexpr double kSignBit = 0x80000000;
// If both operands' magnitudes lie between 1 / kModerate and kModerate, no quotient or remainder overflows or becomes
// subnormal.
constexpr double kModerate = 0x1p62;

Expr remainder_of(Expr dividend, Expr divisor, Expr quotient) { return fma(-quotient, divisor, dividend); }

// One correction gives one of the two floats on either side of the exact quotient. The remainders of both are exact and
// never tie, so the choice between them does not depend on how good the reciprocal is.
Expr moderate_quotient(Expr dividend, Expr divisor) {
  const Expr inverse = divisor.apply(Op::reciprocal);
  const Expr estimate = dividend * inverse;
  const Expr near = fma(remainder_of(dividend, divisor, estimate), inverse, estimate);
  const Expr remainder = remainder_of(dividend, divisor, near);
  const Expr step = sign_mask(remainder.as_integer() ^ dividend.as_integer()) | 1;
  const Expr other = (near.as_integer() + step).as(Type::f32);
  return select(abs(remainder_of(dividend, divisor, other)) < abs(remainder), other, near);
}

// Holds a float split into its significand and its exponent.
struct Normalized {
  Expr significand;  // from 1 up to 2
  Expr exponent;     // biased
};

Normalized normalize(Expr x) {
  const Expr is_subnormal = abs(x) < std::numeric_limits<float>::min();
  const Expr bits = select(is_subnormal, abs(x) * 0x1p24, abs(x)).as_integer();
  const Expr field = bits >> kFractionBits;
  return {((bits & kFractionMask) | kBitsOfOne).as(Type::f32), select(is_subnormal, field - 24, field)};
}

// Returns the bits of the quotient's magnitude, for finite operands other than zero.
Expr scaled_quotient(Expr dividend, Expr divisor) {
  const Normalized a = normalize(dividend);
  const Normalized b = normalize(divisor);
  const Expr quotient = moderate_quotient(a.significand, b.significand);
  const Expr bits = quotient.as_integer();
  const Expr exponent = (bits >> kFractionBits) + a.exponent - b.exponent;
  // A subnormal result has fewer digits, so the quotient must be rounded a second time. Two low bits are appended to
  // say whether the exact quotient is above or below the rounded one, so that this second rounding is correct.
  const Expr side = clamp(remainder_of(a.significand, b.significand, quotient).as_integer(), -1, 1);
  const Expr digits = (((bits & kFractionMask) | kImplicitBit) << 2U) + side;
  const Expr dropped = clamp(3 - exponent, 2, 28);
  const Expr under_half = (bits.number(1) << (dropped - 1)) - 1;
  const Expr rounded = (digits + under_half + ((digits >> dropped) & 1)) >> dropped;
  // `rounded` still has its leading 1, which carries into the exponent field, so 1 is taken from the exponent first.
  return ((clamp(exponent - 1, 0, 254) << kFractionBits) + rounded).apply(Op::umin, kBitsOfInfinity);
}

Expr is_ordinary(Expr x) { return abs(x).as_integer() - 1 < kBitsOfInfinity - 1; }

Expr any_quotient(Expr dividend, Expr divisor) {
  const Expr sign = (dividend.as_integer() ^ divisor.as_integer()) & kSignBit;
  const Expr scaled = scaled_quotient(dividend, divisor);
  const Expr has_ordinary_divisor = is_ordinary(divisor);
  const Expr inverse = select(has_ordinary_divisor, 1, abs(divisor).apply(Op::reciprocal));
  const Expr special = (abs(dividend) * inverse).as_integer();
  return (select(has_ordinary_divisor & is_ordinary(dividend), scaled, special) | sign).as(Type::f32);
}

Value divide(Expr dividend, Expr divisor) {
  Builder& out = dividend.builder();
  const Expr a = abs(dividend);
  const Expr b = abs(divisor);
  const Expr none_is_large = a.apply(Op::fmax, b) < kModerate;
  out.begin_if(none_is_large & ((1 / kModerate) < a.apply(Op::fmin, b)), std::array{Type::f32});
  out.emit_yield(std::array<Value, 1>{moderate_quotient(dividend, divisor)});
  out.begin_else();
  out.emit_yield(std::array<Value, 1>{any_quotient(dividend, divisor)});
  return out.end()[0];
}

}  // namespace

void refine_division(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    if (std::ranges::find(function, Op::fdiv, &Instruction::op) == function.end()) continue;
    function = replace_values(function, [](Builder& out, const Instruction& instruction, auto operands) {
      if (instruction.op != Op::fdiv || out.type(operands[0]) != Type::f32) return std::optional<Value>();
      out.set_exact(true);
      return std::optional(divide({out, operands[0]}, {out, operands[1]}));
    });
  }
}

}  // namespace lanewise
