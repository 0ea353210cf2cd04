// Before: anything.
// After: f16 values are only moved, selected, reinterpreted, and converted to or from f32.
//
// An f32 has more than twice the digits of an f16, so rounding a sum, product, quotient or root twice does no harm.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

Expr to_half(Expr value) {
  return value.type() == Type::f64 ? double_to_half(value) : value.convert(Op::fconvert, Type::f16);
}

// Returns whether this operand is a product that may be added without being rounded first.
bool may_fuse(const Function& function, const Instruction& sum, size_t operand) {
  const bool adds = sum.op == Op::fadd || sum.op == Op::fsub || (sum.op == Op::fma && operand == 2);
  const Instruction* product = function.producer(sum.operands[operand], Op::fmul);
  if (product == nullptr) product = function.producer(sum.operands[operand], Op::fma);
  return adds && product != nullptr && !sum.attributes.exact && !product->attributes.exact;
}

std::optional<Value> widen(const Function& function, Builder& out, const Instruction& instruction,
                           std::span<const Value> operands) {
  const Op op = instruction.op;
  const Type result = function.type(instruction.result());
  const bool computes = has(op, Property::arithmetic | Property::combines) && op != Op::select && op != Op::bitcast;
  if (!computes || (result != Type::f16 && out.type(operands[0]) != Type::f16)) return std::nullopt;
  const Expr first(out, operands[0]);
  if (op == Op::fneg) return (first.as_integer() ^ 0x8000).as(Type::f16);
  if (op == Op::fabs) return (first.as_integer() & 0x7fff).as(Type::f16);
  if (op == Op::fconvert) {
    return result == Type::f16 ? to_half(first) : first.convert(op, Type::f32).convert(op, result);
  }
  const Type wide = op == Op::fma && instruction.attributes.exact ? Type::f64 : Type::f32;
  std::vector<Value> widened(operands.begin(), operands.end());
  for (size_t i = 0; i < operands.size(); ++i) {
    const Expr value(out, operands[i]);
    if (value.type() != Type::f16) continue;
    const Instruction* rounding = out.function().producer(value, Op::fconvert);
    widened[i] = rounding != nullptr && may_fuse(function, instruction, i)
                     ? rounding->operands[0]
                     : value.convert(Op::fconvert, Type::f32).convert(Op::fconvert, wide);
  }
  const Expr value(out, out.emit(op, result == Type::f16 ? wide : result, widened, instruction.attributes));
  return result == Type::f16 ? to_half(value) : value;
}

}  // namespace

void widen_half(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    function = replace_values(function, [&](Builder& out, const Instruction& instruction, auto operands) {
      return widen(function, out, instruction, operands);
    });
  }
}

}  // namespace lanewise
