#include <algorithm>

#include "spirv/write/formulas.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;
using enum Sign;

struct Row {
  Op op;
  Spelling spelling;
};

constexpr Spelling core(spv::Op code, Sign sign = either) { return {.code = code, .sign = sign}; }
constexpr Spelling glsl(GLSLstd450 extended, Sign sign = either) { return {.extended = extended, .sign = sign}; }

constexpr auto kOnBooleans = std::to_array<Row>({
    {Op::iand, core(OpLogicalAnd)},
    {Op::ior, core(OpLogicalOr)},
    {Op::ixor, core(OpLogicalNotEqual)},
    {Op::ine, core(OpLogicalNotEqual)},
    {Op::ieq, core(OpLogicalEqual)},
    {Op::select, core(OpSelect)},
});

constexpr auto kOnNumbers = std::to_array<Row>({
    {Op::iadd, core(OpIAdd)},
    {Op::isub, core(OpISub)},
    {Op::imul, core(OpIMul)},
    {Op::umul_high, core(OpUMulExtended, unsigned_)},
    {Op::smul_high, core(OpSMulExtended, signed_)},
    {Op::udiv, core(OpUDiv, unsigned_)},
    {Op::sdiv, core(OpSDiv, signed_)},
    {Op::urem, core(OpUMod, unsigned_)},
    {Op::umin, glsl(GLSLstd450UMin, unsigned_)},
    {Op::umax, glsl(GLSLstd450UMax, unsigned_)},
    {Op::smin, glsl(GLSLstd450SMin, signed_)},
    {Op::smax, glsl(GLSLstd450SMax, signed_)},
    {Op::iabs, glsl(GLSLstd450SAbs, signed_)},
    {Op::iand, core(OpBitwiseAnd)},
    {Op::ior, core(OpBitwiseOr)},
    {Op::ixor, core(OpBitwiseXor)},
    {Op::shl, core(OpShiftLeftLogical)},
    {Op::lshr, core(OpShiftRightLogical, unsigned_)},
    {Op::ashr, core(OpShiftRightArithmetic, signed_)},
    {Op::bit_count, core(OpBitCount, signed_)},
    {Op::bit_reverse, core(OpBitReverse)},
    {Op::leading_zeros, glsl(GLSLstd450FindUMsb, unsigned_)},
    {Op::trailing_zeros, glsl(GLSLstd450FindILsb, unsigned_)},

    {Op::fadd, core(OpFAdd)},
    {Op::fsub, core(OpFSub)},
    {Op::fmul, core(OpFMul)},
    {Op::fmul_zero, {.code = OpFMul, .is_zero_safe = true}},
    {Op::fdiv, core(OpFDiv)},
    {Op::fma, glsl(GLSLstd450Fma)},
    {Op::fmin, glsl(GLSLstd450NMin)},
    {Op::fmax, glsl(GLSLstd450NMax)},
    {Op::fneg, core(OpFNegate)},
    {Op::fabs, glsl(GLSLstd450FAbs)},
    {Op::floor, glsl(GLSLstd450Floor)},
    {Op::ceil, glsl(GLSLstd450Ceil)},
    {Op::trunc, glsl(GLSLstd450Trunc)},
    {Op::round_even, glsl(GLSLstd450RoundEven)},
    {Op::sqrt, glsl(GLSLstd450Sqrt)},
    {Op::rsqrt, glsl(GLSLstd450InverseSqrt)},
    {Op::exp2, glsl(GLSLstd450Exp2)},
    {Op::log2, glsl(GLSLstd450Log2)},
    {Op::sin, glsl(GLSLstd450Sin)},
    {Op::cos, glsl(GLSLstd450Cos)},

    {Op::ieq, core(OpIEqual)},
    {Op::ine, core(OpINotEqual)},
    {Op::ult, core(OpULessThan, unsigned_)},
    {Op::ule, core(OpULessThanEqual, unsigned_)},
    {Op::slt, core(OpSLessThan, signed_)},
    {Op::sle, core(OpSLessThanEqual, signed_)},
    {Op::feq, core(OpFOrdEqual)},
    {Op::fne, core(OpFUnordNotEqual)},
    {Op::flt, core(OpFOrdLessThan)},
    {Op::fle, core(OpFOrdLessThanEqual)},

    {Op::zext, core(OpUConvert, unsigned_)},
    {Op::sext, core(OpSConvert, signed_)},
    {Op::itrunc, core(OpSConvert, signed_)},
    {Op::fconvert, core(OpFConvert)},
    {Op::u_to_f, core(OpConvertUToF, unsigned_)},
    {Op::s_to_f, core(OpConvertSToF, signed_)},
    {Op::f_to_u, core(OpConvertFToU, unsigned_)},
    {Op::f_to_s, core(OpConvertFToS, signed_)},
    {Op::bitcast, core(OpBitcast)},
});

// This is indexed by Derivative.
constexpr std::array kDerivatives = {OpDPdx, OpDPdy, OpDPdxFine, OpDPdyFine, OpDPdxCoarse, OpDPdyCoarse};

constexpr auto kMirrors = std::to_array<std::pair<spv::Op, spv::Op>>({
    {OpULessThan, OpUGreaterThan},
    {OpULessThanEqual, OpUGreaterThanEqual},
    {OpSLessThan, OpSGreaterThan},
    {OpSLessThanEqual, OpSGreaterThanEqual},
    {OpFOrdLessThan, OpFOrdGreaterThan},
    {OpFOrdLessThanEqual, OpFOrdGreaterThanEqual},
});

}  // namespace

Spelling spelling_of(const Instruction& instruction, Type type, Audience audience) {
  if (instruction.op == Op::derivative) return core(kDerivatives[instruction.attributes.index]);
  const std::span<const Row> rows = type == Type::i1 ? std::span<const Row>(kOnBooleans) : kOnNumbers;
  const auto row = std::ranges::find(rows, instruction.op, &Row::op);
  if (row == rows.end()) internal_error("{} of {} should have been lowered", name_of(instruction.op), name_of(type));
  Spelling spelling = row->spelling;
  spelling.commutes = has(instruction.op, Property::commutative);
  spelling.is_exact = instruction.attributes.exact;
  if (audience == Audience::people && instruction.op == Op::fmin) spelling.extended = GLSLstd450FMin;
  if (audience == Audience::people && instruction.op == Op::fmax) spelling.extended = GLSLstd450FMax;
  return spelling;
}

std::optional<spv::Op> mirrored(spv::Op comparison) {
  const auto* found = std::ranges::find(kMirrors, comparison, &std::pair<spv::Op, spv::Op>::first);
  return found != kMirrors.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace lanewise::to_spirv
