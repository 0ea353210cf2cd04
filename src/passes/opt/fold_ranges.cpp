// Before: anything.
// After: operations that the ranges of their integer operands decide are folded. These are comparisons, clamps and
// masks that change nothing, and signed division of numbers that are not negative, which becomes unsigned.

#include "analysis/ranges.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/bits.h"

namespace lanewise {
namespace {

std::optional<Value> simplify(const Ranges& ranges, Builder& out, const Instruction& instruction, Value a, Value b) {
  const Range left = ranges[instruction.operands[0]];
  const Range right = ranges[instruction.operands[1]];
  const bool signs_agree =
      ranges.is_non_negative(instruction.operands[0]) && ranges.is_non_negative(instruction.operands[1]);
  const auto ordered = [&](bool smaller) -> std::optional<Value> {
    if (left.max <= right.min) return smaller ? a : b;
    if (right.max <= left.min) return smaller ? b : a;
    return std::nullopt;
  };
  const auto as_unsigned = [&](Op op) { return signs_agree ? std::optional(out.emit(op, {a, b})) : std::nullopt; };
  switch (instruction.op) {
    case Op::umin: return ordered(true);
    case Op::umax: return ordered(false);
    case Op::smin: return signs_agree ? ordered(true) : std::nullopt;
    case Op::smax: return signs_agree ? ordered(false) : std::nullopt;
    case Op::sdiv: return as_unsigned(Op::udiv);
    case Op::srem: return as_unsigned(Op::urem);
    case Op::ashr: return as_unsigned(Op::lshr);
    case Op::urem: return left.max < right.min ? std::optional(a) : std::nullopt;
    case Op::iand:
      if (right.min == right.max && is_low_mask(right.max) && left.max <= right.max) return a;
      return std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

void fold_ranges(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    const Ranges ranges(function, module.interface);
    const auto replace = [&](Builder& out, const Instruction& instruction,
                             std::span<const Value> operands) -> std::optional<Value> {
      const Type type = function.type(instruction.result());
      if (!instruction.is_speculatable() || (type != Type::i1 && !is_integer(type))) return std::nullopt;
      const Range range = ranges[instruction.result()];
      if (range.min == range.max) return out.constant(type, range.min);
      return operands.size() == 2 ? simplify(ranges, out, instruction, operands[0], operands[1]) : std::nullopt;
    };
    function = replace_values(function, replace);
  }
}

}  // namespace lanewise
