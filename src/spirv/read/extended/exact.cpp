#include "spirv/read/extended/exact.h"

#include <cmath>
#include <limits>

namespace lanewise::exact {
namespace {

using spirv::convert_all;

// A power of two that brings the squares of these into range.
Expr scale_for(const Leaves& vector) {
  Expr largest = abs(vector[0]);
  for (const Expr component : vector) largest = largest.apply(Op::fmax, abs(component));
  const bool is_double = largest.type() == Type::f64;
  const double limit = is_double ? 0x1p400 : 0x1p40;
  const double scale = is_double ? 0x1p600 : 0x1p90;
  return select(limit < largest, 1 / scale, select(largest < 1 / limit, scale, largest.number(1)));
}

Leaves scaled(Leaves vector, Expr factor) {
  for (Expr& component : vector) component = component * factor;
  return vector;
}

// Long division, for `last` + 1 bits. It gives twice the remainder, and the quotient's low bits.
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

Expr round(Expr x) {
  const Expr whole = x.apply(Op::trunc);
  return copy_sign(abs(whole) + select(0.5 <= abs(x - whole), 1, x.number(0)), x);
}

Expr ilogb(Expr x) {
  const Expr exponent = elementary::frexp(x).rest - 1;
  return select(equal(x, 0), INT32_MIN, select(abs(x) < kInfinity, exponent, INT32_MAX));
}

Expr logb(Expr x) {
  const Expr exponent = (elementary::frexp(x).rest - 1).convert(Op::s_to_f, x.type());
  return select(equal(x, 0), -kInfinity, select(abs(x) < kInfinity, exponent, abs(x)));
}

Expr next_after(Expr x, Expr toward) {
  const Expr bits = x.as_integer();
  const Expr stepped = select(equal(x < toward, 0 < x), bits + 1, bits - 1).as(x.type());
  const Expr next = select(equal(x, 0), copy_sign(x.bits(1), toward), stepped);
  return select(is_nan(x) | is_nan(toward), x + toward, select(equal(x, toward), toward, next));
}

elementary::Decomposed fract(Expr x) {
  const Expr whole = x.apply(Op::floor);
  const Expr below_one = (x.number(1).as_integer() - 1).as(x.type());
  const Expr rest = select(is_nan(x), x, (x - whole).apply(Op::fmin, below_one));
  return {select(equal(x, 0) | equal(abs(x), kInfinity), copy_sign(x.number(0), x), rest), whole};
}

Remainders remainders(Expr x, Expr y) {
  constexpr int kDigits = std::numeric_limits<float>::digits;
  x.builder().set_exact(true);
  const auto [a, a_exponent] = elementary::frexp(abs(x));
  const auto [b, b_exponent] = elementary::frexp(abs(y));
  const auto whole = [](Expr fraction) { return (fraction * (1 << kDigits)).convert(Op::f_to_u, Type::i32); };
  const Expr dividend = whole(a);
  const Expr divisor = whole(b);
  const ValueRange division = divide_significands(dividend, divisor, a_exponent - b_exponent);
  const Expr is_less = abs(x) < abs(y);
  const Expr units = x.with(division[0]).convert(Op::u_to_f, Type::f32);
  const Expr rest = select(is_less, abs(x), elementary::ldexp(units, b_exponent - (kDigits + 1)));
  const Expr quotient = select(is_less, 0, x.with(division[1]));

  const Expr lack = abs(y) - rest;
  const Expr rounds_up = (lack < rest) | (equal(lack, rest) & differs(quotient & 1, 0));
  const Expr is_defined = (abs(x) < kInfinity) & (0 < abs(y));
  const Expr sign = select(is_defined, copy_sign(x.number(1), x), std::nan(""));
  const Expr low_quotient = (quotient + rounds_up.convert(Op::zext, Type::i32)) & 127;
  return {rest * sign, select(rounds_up, -lack, rest) * sign,
          select(is_defined, negated_by(low_quotient, sign_mask(x.as_integer() ^ y.as_integer())), 0)};
}

Expr length(const Leaves& vector) {
  if (vector.size() <= 1 || vector[0].type() == Type::f16) return spirv::length(vector);
  vector[0].builder().set_exact(false);
  const Expr scale = scale_for(vector);
  return spirv::length(scaled(vector, scale)) / scale;
}

Leaves normalize(const Leaves& vector) {
  const Expr first = vector.at(0);
  if (first.type() == Type::f16) return convert_all(normalize(convert_all(vector, Type::f32)), Type::f16);
  first.builder().set_exact(false);
  Expr has_infinity = first.with(first.builder().boolean(false));
  for (const Expr component : vector) has_infinity = has_infinity | equal(abs(component), kInfinity);
  Leaves finite;
  for (const Expr component : vector) {
    const Expr direction =
        select(equal(abs(component), kInfinity), copy_sign(first.number(1), component), 0 * component);
    finite.push_back(select(has_infinity, direction, component));
  }
  const Expr scale = scale_for(finite);
  const Leaves in_range = scaled(finite, scale);
  const Expr squares = spirv::dot(in_range, in_range);
  // Up first and down last, so that a small component beside a large one keeps its digits.
  finite = scaled(scaled(finite, scale.apply(Op::fmax, 1)), select(equal(squares, 0), 1, squares.apply(Op::rsqrt)));
  return scaled(finite, scale.apply(Op::fmin, 1));
}

}  // namespace lanewise::exact
