#include "maths/floats.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "support/bits.h"

namespace lanewise::maths {
namespace {

unsigned mantissa_bits(Type type) { return type == Type::f64 ? 52 : kMantissaBits; }
int bias(Type type) { return type == Type::f64 ? 1023 : 127; }

Expr power_of_two(Expr exponent, Type type) {
  return ((exponent + bias(type)).resize_unsigned(integer_type(bit_width(type))) << mantissa_bits(type)).as(type);
}

// Does `last` + 1 steps of long division, and returns twice the remainder and the low bits of the quotient.
ValueRange divide_significands(Expr dividend, Expr divisor, Expr last) {
  Builder& out = dividend.builder();
  const Instruction& loop = out.begin_loop(std::array<Value, 3>{dividend, out.i32(0), last},
                                           std::array{Type::i32, Type::i32}, {.unrolling = Unrolling::unwanted});
  const Expr rest(out, loop.parameters[0]);
  const Expr quotient(out, loop.parameters[1]);
  const Expr left(out, loop.parameters[2]);
  out.begin_if(is_negative(left));
  out.emit_break(loop, std::array<Value, 2>{rest, quotient});
  out.end();
  const Expr fits = divisor <= rest;
  out.emit_continue(std::array<Value, 3>{select(fits, rest - divisor, rest) << 1U,
                                         (quotient << 1U) | fits.convert(Op::zext, Type::i32), left - 1});
  return out.end();
}

}  // namespace

Expr smallest_normal(Expr like) {
  return like.bits(Bits{1} << (like.type() == Type::f16 ? 10 : mantissa_bits(like.type())));
}

Expr ldexp(Expr x, Expr exponent) {
  const Type type = x.type();
  if (type == Type::f16) return ldexp(x.convert(Op::fconvert, Type::f32), exponent).convert(Op::fconvert, type);
  // 2^exponent may not fit in a float, so x is multiplied by three normal powers of two in turn. The one nearest to 1
  // is applied first and the most extreme last, so that a subnormal result is rounded only by the last product.
  const int limit = bias(type) - 1;
  const Expr whole = clamp(exponent, -3 * limit, 3 * limit);
  const Expr last = clamp(whole, -limit, limit);
  const Expr middle = clamp(whole - last, -limit, limit);
  return x * power_of_two(whole - last - middle, type) * power_of_two(middle, type) * power_of_two(last, type);
}

Decomposed frexp(Expr x) {
  const Type type = x.type();
  if (type == Type::f16) {
    const auto [fraction, exponent] = frexp(x.convert(Op::fconvert, Type::f32));
    return {fraction.convert(Op::fconvert, type), exponent};
  }
  const unsigned digits = mantissa_bits(type);
  const Expr is_subnormal = abs(x) < smallest_normal(x);
  const Expr normal = select(is_subnormal, x * static_cast<double>(Bits{1} << digits), x);
  const Expr bits = normal.as_integer();
  const Expr biased = (abs(normal).as_integer() >> digits).resize_unsigned(Type::i32);
  const Expr exponent = select(is_subnormal, biased - digits, biased) - (bias(type) - 1);
  const Expr fraction = (bits & bits.bits(sign_bit(type) | low_bits(digits))) | x.number(0.5).as_integer();
  const Expr is_ordinary = (0 < abs(x)) & (abs(x) < kInfinity);
  return {select(is_ordinary, fraction.as(type), x), select(is_ordinary, exponent, 0)};
}

Decomposed modf(Expr x) {
  const Expr whole = x.apply(Op::trunc);
  return {copy_sign(select(equal(x, whole), 0, x - whole), x), whole};
}

Expr round(Expr x) {
  const Expr whole = x.apply(Op::trunc);
  return copy_sign(abs(whole) + select(0.5 <= abs(x - whole), 1, x.number(0)), x);
}

Expr ilogb(Expr x) {
  const Expr exponent = frexp(x).rest - 1;
  return select(equal(x, 0), INT32_MIN, select(abs(x) < kInfinity, exponent, INT32_MAX));
}

Expr logb(Expr x) {
  const Expr exponent = (frexp(x).rest - 1).convert(Op::s_to_f, x.type());
  return select(equal(x, 0), -kInfinity, select(abs(x) < kInfinity, exponent, abs(x)));
}

Expr next_after(Expr x, Expr toward) {
  const Expr bits = x.as_integer();
  const Expr stepped = select(equal(x < toward, 0 < x), bits + 1, bits - 1).as(x.type());
  const Expr next = select(equal(x, 0), copy_sign(x.bits(1), toward), stepped);
  return select(is_nan(x) | is_nan(toward), x + toward, select(equal(x, toward), toward, next));
}

Decomposed fract(Expr x) {
  const Expr whole = x.apply(Op::floor);
  const Expr below_one = (x.number(1).as_integer() - 1).as(x.type());
  const Expr rest = select(is_nan(x), x, (x - whole).apply(Op::fmin, below_one));
  return {select(equal(x, 0) | equal(abs(x), kInfinity), copy_sign(x.number(0), x), rest), whole};
}

Expr sign(Expr x) { return select(0 < abs(x), copy_sign(x.number(1), x), x); }

Decomposed reduce_for_logarithm(Expr x) {
  const Expr bits = x.as_integer();
  const Expr exponent = shift_right_signed(bits - x.number(std::numbers::sqrt2 / 2).as_integer(), kMantissaBits);
  return {(bits - (exponent << kMantissaBits)).as(Type::f32) - 1, exponent};
}

Remainders remainders(Expr x, Expr y) {
  constexpr int kDigits = std::numeric_limits<float>::digits;
  x.builder().set_exact(true);
  const auto [a, a_exponent] = frexp(abs(x));
  const auto [b, b_exponent] = frexp(abs(y));
  const auto whole = [](Expr fraction) { return (fraction * (1 << kDigits)).convert(Op::f_to_u, Type::i32); };
  const Expr dividend = whole(a);
  const Expr divisor = whole(b);
  const ValueRange division = divide_significands(dividend, divisor, a_exponent - b_exponent);
  const Expr is_less = abs(x) < abs(y);
  const Expr units = x.with(division[0]).convert(Op::u_to_f, Type::f32);
  const Expr rest = select(is_less, abs(x), ldexp(units, b_exponent - (kDigits + 1)));
  const Expr quotient = select(is_less, 0, x.with(division[1]));

  const Expr lack = abs(y) - rest;
  const Expr rounds_up = (lack < rest) | (equal(lack, rest) & differs(quotient & 1, 0));
  const Expr is_defined = (abs(x) < kInfinity) & (0 < abs(y));
  const Expr factor = select(is_defined, copy_sign(x.number(1), x), std::nan(""));
  const Expr low_quotient = (quotient + rounds_up.convert(Op::zext, Type::i32)) & 127;
  return {rest * factor, select(rounds_up, -lack, rest) * factor,
          select(is_defined, negated_by(low_quotient, sign_mask(x.as_integer() ^ y.as_integer())), 0)};
}

}  // namespace lanewise::maths
