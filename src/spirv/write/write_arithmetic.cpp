#include <algorithm>

#include "spirv/write/families.h"

namespace lanewise::to_spirv {
namespace {

using enum spv::Op;

}  // namespace

Id ArithmeticWriter::zero_safe_function(spv::Op op, Shape operand) {
  const auto [entry, is_new] = helpers_.try_emplace({op, operand});
  if (!is_new) return entry->second;
  const Id product = op == OpDot ? zero_safe_function(OpFMul, operand) : 0;
  const Id result = w_.type(op == OpDot ? operand.resized(1) : operand);
  const Id type = w_.type(operand);
  w_.write_helper([&, &function = entry->second] {
    function = w_.emit_typed(OpFunction, result,
                             {spv::FunctionControlMask::Const, w_.out.type(OpTypeFunction, {result, type, type})});
    const Id a = w_.emit_typed(OpFunctionParameter, type, {});
    const Id b = w_.emit_typed(OpFunctionParameter, type, {});
    w_.name(function, op == OpDot ? "dot_zero" : "mul_zero");
    w_.name(a, "a");
    w_.name(b, "b");
    w_.emit(OpLabel, {w_.out.new_id()});
    const Id zero = w_.constant(operand, 0).id;
    const auto unless_zero = [&](Id factor, Id other) {
      return w_
          .emit(OpSelect, operand,
                {w_.emit(OpFOrdEqual, {Type::i1, true, operand.size}, {other, zero}).id, zero, factor})
          .id;
    };
    const Id value = op == OpDot ? w_.emit_typed(OpDot, result,
                                                 {w_.emit_typed(OpFunctionCall, type, {product, a, b}),
                                                  w_.constant(operand, from_double(operand.type, 1)).id})
                                 : w_.emit_typed(OpFMul, type, {unless_zero(a, b), unless_zero(b, a)});
    w_.emit(OpReturnValue, {value});
    w_.emit(OpFunctionEnd, {});
  });
  return entry->second;
}

Object ArithmeticWriter::apply(const Spelling& spelling, Shape result, std::span<const Object> operands) {
  Operands ids;
  for (const Object& operand : operands) ids.add(operand.id);
  if (spelling.is_zero_safe)
    return w_.emit(OpFunctionCall, result, {zero_safe_function(spelling.code, operands[0].shape), ids});
  if (spelling.code == OpUMulExtended || spelling.code == OpSMulExtended) {
    const Id both = w_.emit_typed(spelling.code, w_.out.type(OpTypeStruct, {w_.type(result), w_.type(result)}), ids);
    return w_.emit(OpCompositeExtract, result, {both, 1});
  }
  if (spelling.code == OpBitcast && result == operands[0].shape) return operands[0];
  if (spelling.code >= OpDPdxFine && spelling.code <= OpDPdyCoarse) w_.require(spv::Capability::DerivativeControl);
  if (spelling.code != OpExtInst) return w_.emit(spelling.code, result, ids);
  // FindUMsb and FindILsb give a bit's position, or -1 if no bit is set. The IR counts leading or trailing zeros and
  // gives 32 for zero, so their results are adjusted below.
  const Object value = w_.call(spelling.extended, result, ids);
  if (spelling.extended == GLSLstd450FindUMsb) return w_.emit(OpISub, result, {w_.constant(result, 31).id, value.id});
  return spelling.extended == GLSLstd450FindILsb
             ? w_.call(GLSLstd450UMin, result, {value.id, w_.constant(result, 32).id})
             : value;
}

void ArithmeticWriter::write(const Pack& pack) {
  const Formula& first = *w_.formulas.of(pack[0]);
  Spelling spelling = first.spelling;
  std::vector<Pack> lanes(first.operand_count());
  for (size_t i = 0; i < lanes.size(); ++i) {
    for (const Value value : pack) std::ranges::copy(w_.formulas.of(value)->operand(i), std::back_inserter(lanes[i]));
  }
  if (spelling.code == OpFMul && !spelling.is_zero_safe && pack.size() > 1) {
    if (is_one_value(lanes[0])) std::swap(lanes[0], lanes[1]);
    if (is_one_value(lanes[1])) spelling.code = OpVectorTimesScalar;
    if (is_one_value(lanes[1])) lanes[1].resize(1);
  }
  // A scalar condition makes SPIRV-Cross write `c ? a : b`. SPIR-V allows one in a select of vectors only from 1.4, so
  // it is used only in modules that are meant for SPIRV-Cross alone.
  if (spelling.code == OpSelect && w_.audience == Audience::people && is_one_value(lanes[0])) lanes[0].resize(1);

  const Sign sign = spelling.sign == Sign::either ? w_.sign_of(first.operands) : spelling.sign;
  std::vector<Object> operands;
  for (const Pack& operand : lanes) operands.push_back(w_.gather(operand, sign));
  // The count of a shift is narrowed to the width of the shifted value, because SPIRV-Cross would otherwise mistake the
  // wider count for a vector.
  const bool shifts = spelling.code >= OpShiftRightLogical && spelling.code <= OpShiftLeftLogical;
  if (shifts && bit_width(operands[0].shape.type) < bit_width(operands[1].shape.type))
    operands[1] = w_.emit(OpSConvert, {operands[0].shape.type, true, pack.size()}, {operands[1].id});
  const Object result = apply(spelling, {w_.function.type(pack[0]), sign == Sign::signed_, pack.size()}, operands);
  constexpr std::array kContractible = {OpFAdd, OpFSub, OpFMul, OpFDiv, OpVectorTimesScalar};
  if (spelling.is_exact && !spelling.is_zero_safe &&
      (std::ranges::count(kContractible, spelling.code) != 0 || spelling.extended == GLSLstd450Fma))
    w_.out.decorate(result.id, {spv::Decoration::NoContraction});
  w_.define(pack, result);
}

}  // namespace lanewise::to_spirv
