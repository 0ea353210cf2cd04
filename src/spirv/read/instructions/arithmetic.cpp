// Translates the core instructions on numbers and booleans.

#include <algorithm>
#include <cmath>

#include "maths/floats.h"
#include "maths/integers.h"
#include "spirv/read/extended/library.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using C = const Components&;
using maths::Signedness;

Formula swapped(Op op) {
  return [op](C c) { return c[1].apply(op, c[0]); };
}

Formula negated(Formula formula) {
  return [formula = std::move(formula)](C c) { return ~formula(c); };
}

Formula shift(Op op) {
  return [op](C c) { return c[0].apply(op, c[1].resize_unsigned(Type::i32)); };
}

Expr ordered_and_different(C c) {
  const Expr less = c[0] < c[1];
  return less | (c[1] < c[0]);
}

Expr signed_modulo(C c) {
  const Expr remainder = c[0].apply(Op::srem, c[1]);
  const Expr has_other_sign = is_negative(remainder ^ c[1]);
  return select(has_other_sign & differs(remainder, 0), remainder + c[1], remainder);
}

// Computes the remainder of the operands' magnitudes. It is exact while the quotient is a whole number that the type
// can hold, and it is always below the divisor.
Expr float_remainder(Expr dividend, Expr divisor) {
  const Expr x = abs(dividend);
  const Expr y = abs(divisor);
  x.builder().set_exact(true);
  const Expr rest = fma(-(x / y).apply(Op::trunc), y, x);
  const Expr raised = select(rest < 0, rest + y, rest);
  const Expr is_too_low = raised < 0;
  return select(x < y, x, select(is_too_low | (y <= raised), 0, raised));
}

// Translates OpFRem or OpFMod: `finish` gets the remainder of the operands' magnitudes, and gives it its sign. OpenCL
// requires an exact remainder, so a kernel calls libclc's fmod.
Handler from_remainder(spv::Op op, Expr (*finish)(C c, Expr rest)) {
  return {op, [finish](Translator& translator, const Words& words) {
            define_componentwise(translator, words, 2, [&](C c) {
              const bool is_kernel = translator.context.is_kernel;
              return finish(
                  c, is_kernel ? abs(call_library(translator, "fmod", c.operands)[0]) : float_remainder(c[0], c[1]));
            });
          }};
}

Expr float_modulo(C c, Expr rest) {
  const Expr wraps = is_negative(c[0].as_integer() ^ c[1].as_integer()) & differs(rest, 0);
  return copy_sign(select(wraps, abs(c[1]) - rest, rest), c[1]);
}

Expr quantize_to_half(C c) {
  constexpr double kSmallestNormalHalf = 0x1p-14;
  const Expr rounded = c[0].convert(Op::fconvert, Type::f16).convert(Op::fconvert, c.result);
  return select(abs(rounded) < kSmallestNormalHalf, copy_sign(rounded.number(0), rounded), rounded);
}

// Returns a mask of the low `count` bits. The count may be the whole width.
Expr low_mask(Expr like, Expr count) {
  const Expr wide_count = count.resize_unsigned(Type::i32);
  return select(wide_count < bit_width(like.type()), (like.number(1) << wide_count) - 1, -1);
}

Expr insert_bits(C c) {
  const Expr field = low_mask(c[0], c[3]) << c[2];
  return (c[0] & ~field) | ((c[1] << c[2]) & field);
}

Expr extract_unsigned(C c) { return (c[0] >> c[1]) & low_mask(c[0], c[2]); }

Expr extract_signed(C c) {
  const Expr unused = bit_width(c.result) - c[2].resize_unsigned(Type::i32);
  return (extract_unsigned(c) << unused).apply(Op::ashr, unused);
}

std::vector<std::pair<spv::Op, Formula>> formulas() {
  return {
      {OpIAdd, operation(Op::iadd)},
      {OpISub, operation(Op::isub)},
      {OpIMul, operation(Op::imul)},
      {OpUDiv, operation(Op::udiv)},
      {OpSDiv, operation(Op::sdiv)},
      {OpUMod, operation(Op::urem)},
      {OpSRem, operation(Op::srem)},
      {OpSMod, signed_modulo},
      {OpSNegate, [](C c) { return c[0].number(0).apply(Op::isub, c[0]); }},

      {OpFAdd, operation(Op::fadd)},
      {OpFSub, operation(Op::fsub)},
      {OpFMul, operation(Op::fmul)},
      {OpFDiv, operation(Op::fdiv)},
      {OpFNegate, operation(Op::fneg)},
      {OpVectorTimesScalar, operation(Op::fmul)},
      {OpMatrixTimesScalar, operation(Op::fmul)},

      {OpShiftLeftLogical, shift(Op::shl)},
      {OpShiftRightLogical, shift(Op::lshr)},
      {OpShiftRightArithmetic, shift(Op::ashr)},
      {OpBitwiseAnd, operation(Op::iand)},
      {OpBitwiseOr, operation(Op::ior)},
      {OpBitwiseXor, operation(Op::ixor)},
      {OpNot, [](C c) { return ~c[0]; }},
      {OpBitReverse, operation(Op::bit_reverse)},
      {OpBitCount, [](C c) { return c[0].apply(Op::bit_count).resize_unsigned(c.result); }},
      {OpBitFieldInsert, insert_bits},
      {OpBitFieldUExtract, extract_unsigned},
      {OpBitFieldSExtract, extract_signed},

      {OpLogicalAnd, operation(Op::iand)},
      {OpLogicalOr, operation(Op::ior)},
      {OpLogicalNot, [](C c) { return ~c[0]; }},
      {OpLogicalEqual, operation(Op::ieq)},
      {OpLogicalNotEqual, operation(Op::ine)},
      {OpSelect, operation(Op::select)},

      {OpIEqual, operation(Op::ieq)},
      {OpINotEqual, operation(Op::ine)},
      {OpULessThan, operation(Op::ult)},
      {OpULessThanEqual, operation(Op::ule)},
      {OpUGreaterThan, swapped(Op::ult)},
      {OpUGreaterThanEqual, swapped(Op::ule)},
      {OpSLessThan, operation(Op::slt)},
      {OpSLessThanEqual, operation(Op::sle)},
      {OpSGreaterThan, swapped(Op::slt)},
      {OpSGreaterThanEqual, swapped(Op::sle)},

      {OpFOrdEqual, operation(Op::feq)},
      {OpFOrdNotEqual, ordered_and_different},
      {OpFOrdLessThan, operation(Op::flt)},
      {OpFOrdLessThanEqual, operation(Op::fle)},
      {OpFOrdGreaterThan, swapped(Op::flt)},
      {OpFOrdGreaterThanEqual, swapped(Op::fle)},
      {OpFUnordEqual, negated(ordered_and_different)},
      {OpFUnordNotEqual, operation(Op::fne)},
      {OpFUnordLessThan, negated(swapped(Op::fle))},
      {OpFUnordLessThanEqual, negated(swapped(Op::flt))},
      {OpFUnordGreaterThan, negated(operation(Op::fle))},
      {OpFUnordGreaterThanEqual, negated(operation(Op::flt))},
      {OpIsNan, [](C c) { return is_nan(c[0]); }},
      {OpIsInf, [](C c) { return equal(abs(c[0]), kInfinity); }},
      {OpIsFinite, [](C c) { return abs(c[0]) < kInfinity; }},
      {OpIsNormal, [](C c) { return (maths::smallest_normal(c[0]) <= abs(c[0])) & (abs(c[0]) < kInfinity); }},
      {OpSignBitSet, [](C c) { return is_negative(c[0]); }},
      {OpLessOrGreater, ordered_and_different},
      {OpOrdered, [](C c) { return ~(is_nan(c[0]) | is_nan(c[1])); }},
      {OpUnordered, [](C c) { return is_nan(c[0]) | is_nan(c[1]); }},
      {OpQuantizeToF16, quantize_to_half},
  };
}

// Translates an instruction such as OpIAddCarry, whose result is a struct: first the low part of every component, and
// then the high part of every component.
Handler with_high_part(spv::Op op, Op low, Formula high) {
  return {op, [low, high = std::move(high)](Translator& translator, const Words& words) {
            const Leaves a = translator.operand(words[2]);
            const Leaves b = translator.operand(words[3]);
            if (a.size() != b.size()) fail("its operands' sizes differ");
            Leaves results;
            for (size_t i = 0; i < a.size(); ++i) results.push_back(a[i].apply(low, b[i]));
            for (size_t i = 0; i < a.size(); ++i) results.push_back(high({{a[i], b[i]}, a[i].type()}));
            translator.define(words, results);
          }};
}

// Translates an integer dot product. Scalar operands hold four bytes each, and use the IR operation `packed`, which
// also says which operands are signed. Vector operands become a sum of products, which form_dot_products may recognise
// later.
Handler dot_product(spv::Op code, Op packed, bool accumulates) {
  return {code, [=](Translator& translator, const Words& words) {
            const Type result = translator.result_type(words).scalar.type;
            const auto sign = [&](size_t side) {
              return has_signed_bytes(packed, side) ? Signedness::signed_ : Signedness::unsigned_;
            };
            const auto widened = [&](size_t side) {
              Leaves leaves = translator.operand(words[2 + side]);
              for (Expr& leaf : leaves) leaf = resize(leaf, result, sign(side));
              return leaves;
            };
            const Expr sum =
                translator.type_of(words[2]).leaves == 1
                    ? resize(translator.scalar(words[2]).apply(packed, translator.scalar(words[3])), result, sign(0))
                    : dot(widened(0), widened(1));
            translator.define(words, accumulates ? add_saturating(sum, translator.scalar(words[4]), sign(0)) : sum);
          }};
}

}  // namespace

std::vector<Handler> arithmetic_handlers() {
  std::vector<Handler> handlers = {
      from_remainder(OpFRem, [](C c, Expr rest) { return copy_sign(rest, c[0]); }),
      from_remainder(OpFMod, float_modulo),
      with_high_part(OpIAddCarry, Op::iadd, [](C c) { return (c[0] + c[1] < c[0]).convert(Op::zext, c.result); }),
      with_high_part(OpISubBorrow, Op::isub, [](C c) { return (c[0] < c[1]).convert(Op::zext, c.result); }),
      with_high_part(OpUMulExtended, Op::imul, operation(Op::umul_high)),
      with_high_part(OpSMulExtended, Op::imul, operation(Op::smul_high)),
      dot_product(OpSDot, Op::sdot4, /*accumulates=*/false),
      dot_product(OpUDot, Op::udot4, /*accumulates=*/false),
      dot_product(OpSUDot, Op::sudot4, /*accumulates=*/false),
      dot_product(OpSDotAccSat, Op::sdot4, /*accumulates=*/true),
      dot_product(OpUDotAccSat, Op::udot4, /*accumulates=*/true),
      dot_product(OpSUDotAccSat, Op::sudot4, /*accumulates=*/true),
  };
  for (auto& [op, formula] : formulas()) {
    handlers.push_back({op, [each = std::move(formula)](Translator& translator, const Words& words) {
                          define_componentwise(translator, words, 2, each);
                        }});
  }
  return handlers;
}

}  // namespace lanewise::spirv
