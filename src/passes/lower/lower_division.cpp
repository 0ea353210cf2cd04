// Before: integers that are divided have 32 or 64 bits.
// After: nothing divides integers. A constant divisor becomes a multiplication (Granlund and Montgomery, "Division by
// Invariant Integers using Multiplication"). Any other divisor uses a refined reciprocal (Rodeheffer, "Software Integer
// Division"), except that numbers that really need 64 bits take a loop.

#include <bit>

#include "analysis/ranges.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/bits.h"

namespace lanewise {
namespace {

using Wide = unsigned __int128;

struct Division {
  Expr quotient;
  Expr remainder;
};

Expr quotient_by_constant(Expr dividend, Bits divisor, Bits largest_dividend) {
  if (std::has_single_bit(divisor)) return dividend >> trailing_zeros(divisor);
  const unsigned width = bit_width(dividend.type());
  const auto log = static_cast<unsigned>(std::bit_width(divisor));
  // This looks for a shift at which multiplying by 2^(width + shift) / divisor, rounded up, gives the exact quotient.
  // It does if the rounding error, times the largest dividend, is too small to change the quotient.
  for (unsigned shift = 0; shift < log; ++shift) {
    const Wide power = Wide{1} << (width + shift);
    const Wide factor = (power / divisor) + 1;
    if (((factor * divisor) - power) * largest_dividend < power)
      return dividend.apply(Op::umul_high, dividend.bits(static_cast<Bits>(factor))) >> shift;
  }
  // The factor needs one bit more than the type has. Adding the dividend stands in for that top bit.
  const Wide low_factor = ((((Wide{1} << log) - divisor) << width) / divisor) + 1;
  const Expr part = dividend.apply(Op::umul_high, dividend.bits(static_cast<Bits>(low_factor)));
  return (((dividend - part) >> 1U) + part) >> (log - 1);
}

Division divide_words(Expr dividend, Expr divisor) {
  // The scale is just under 2^32, so that the estimate is never too large.
  constexpr double kScale = 4294966784.0;
  const Expr estimate =
      (divisor.convert(Op::u_to_f, Type::f32).apply(Op::reciprocal) * kScale).convert(Op::f_to_u, Type::i32);
  const Expr inverse = estimate + estimate.apply(Op::umul_high, -divisor * estimate);
  Expr quotient = dividend.apply(Op::umul_high, inverse);
  Expr remainder = dividend - (quotient * divisor);
  for (int correction = 0; correction < 2; ++correction) {
    const Expr is_short = divisor <= remainder;
    quotient = quotient + is_short.convert(Op::zext, Type::i32);
    remainder = remainder.apply(Op::umin, remainder - divisor);
  }
  return {quotient, remainder};
}

// Long division finds one bit of the quotient in each iteration. The quotient is shifted in from the right of the same
// word that the dividend is shifted out of.
ValueRange divide_long(Expr dividend, Expr divisor) {
  Builder& out = dividend.builder();
  const Instruction& loop = out.begin_loop(std::array<Value, 3>{dividend, dividend.number(0), out.i32(0)},
                                           std::array{Type::i64, Type::i64}, {.unrolling = Unrolling::unwanted});
  const Expr bits(out, loop.parameters[0]);
  const Expr rest(out, loop.parameters[1]);
  const Expr count(out, loop.parameters[2]);
  out.begin_if(equal(count, 64));
  out.emit_break(loop, std::array<Value, 2>{bits, rest});
  out.end();
  const Expr longer = (rest << 1U) | (bits >> 63U);
  const Expr fits = divisor <= longer;
  out.emit_continue(std::array<Value, 3>{(bits << 1U) | fits.convert(Op::zext, Type::i64),
                                         select(fits, longer - divisor, longer), count + 1});
  return out.end();
}

Division divide_unsigned(Expr dividend, Expr divisor, Bits largest_dividend) {
  Builder& out = dividend.builder();
  if (const std::optional<Bits> known = out.function().constant(divisor)) {
    const Expr quotient = quotient_by_constant(dividend, *known, largest_dividend);
    return {quotient, std::has_single_bit(*known) ? dividend & (divisor - 1) : dividend - (quotient * divisor)};
  }
  if (dividend.type() == Type::i32) return divide_words(dividend, divisor);
  out.begin_if(equal(((dividend | divisor) >> 32U).resize_unsigned(Type::i32), 0), std::array{Type::i64, Type::i64});
  const Division small = divide_words(dividend.resize_unsigned(Type::i32), divisor.resize_unsigned(Type::i32));
  out.emit_yield(
      std::array<Value, 2>{small.quotient.resize_unsigned(Type::i64), small.remainder.resize_unsigned(Type::i64)});
  out.begin_else();
  const ValueRange large = divide_long(dividend, divisor);
  out.emit_yield(std::array{large[0], large[1]});
  const ValueRange results = out.end();
  return {dividend.with(results[0]), dividend.with(results[1])};
}

Division divide_signed(Expr dividend, Expr divisor) {
  const Division magnitudes =
      divide_unsigned(dividend.apply(Op::iabs), divisor.apply(Op::iabs).apply(Op::umax, 1), sign_bit(dividend.type()));
  return {negated_by(magnitudes.quotient, sign_mask(dividend) ^ sign_mask(divisor)),
          negated_by(magnitudes.remainder, sign_mask(dividend))};
}

}  // namespace

void lower_division(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    const Ranges ranges(function, module.interface);
    function = replace_values(function, [&](Builder& out, const Instruction& instruction, auto operands) {
      const Op op = instruction.op;
      const bool is_signed = op == Op::sdiv || op == Op::srem;
      if (!is_signed && op != Op::udiv && op != Op::urem) return std::optional<Value>();
      const Expr dividend(out, operands[0]);
      const Expr divisor(out, operands[1]);
      const Division division =
          is_signed ? divide_signed(dividend, divisor)
                    : divide_unsigned(dividend, divisor.apply(Op::umax, 1), ranges[instruction.operands[0]].max);
      return std::optional<Value>(op == Op::udiv || op == Op::sdiv ? division.quotient : division.remainder);
    });
  }
}

}  // namespace lanewise
