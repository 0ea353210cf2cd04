// Before: anything.
// After: f16 values are only moved, selected, reinterpreted, and converted to or from f32.
//
// An f32 has more than twice the digits, so rounding a sum, product, quotient or root twice does no harm.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Goes through f32 rounded to odd, which keeps what the second rounding needs.
Expr narrow_double(Expr wide) {
  const Expr nearest = wide.convert(Op::fconvert, Type::f32);
  const Expr back = nearest.convert(Op::fconvert, Type::f64);
  const Expr toward_zero = nearest.as_integer() - (abs(wide) < abs(back)).convert(Op::zext, Type::i32);
  const Expr odd = toward_zero | differs(wide, back).convert(Op::zext, Type::i32);
  return odd.as(Type::f32).convert(Op::fconvert, Type::f16);
}

Expr to_half(Expr value) {
  return value.type() == Type::f64 ? narrow_double(value) : value.convert(Op::fconvert, Type::f16);
}

std::optional<Value> widen(Builder& out, const Instruction& instruction, std::span<const Value> operands, Type result) {
  const Op op = instruction.op;
  const bool computes = has(op, Property::arithmetic | Property::combines) && op != Op::select && op != Op::bitcast;
  if (!computes || (result != Type::f16 && out.type(operands[0]) != Type::f16)) return std::nullopt;
  const Expr first(out, operands[0]);
  if (op == Op::fneg) return (first.as_integer() ^ 0x8000).as(Type::f16);
  if (op == Op::fabs) return (first.as_integer() & 0x7fff).as(Type::f16);
  if (op == Op::fconvert) {
    return result == Type::f16 ? to_half(first) : first.convert(op, Type::f32).convert(op, result);
  }
  const Type wide = op == Op::fma ? Type::f64 : Type::f32;
  std::vector<Value> widened;
  for (const Value operand : operands) {
    const Expr value(out, operand);
    widened.push_back(value.type() == Type::f16 ? value.convert(Op::fconvert, Type::f32).convert(Op::fconvert, wide)
                                                : value);
  }
  const Expr value(out, out.emit(op, result == Type::f16 ? wide : result, widened, instruction.attributes));
  return result == Type::f16 ? to_half(value) : value;
}

}  // namespace

void widen_half(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    function = replace_values(function, [&](Builder& out, const Instruction& instruction, auto operands) {
      return widen(out, instruction, operands, function.type(instruction.result()));
    });
  }
}

}  // namespace lanewise
