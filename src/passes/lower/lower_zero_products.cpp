// Before: anything.
// After: each fmul_zero is an ordinary product, with a select that gives 0 if either factor is 0.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {

void lower_zero_products(Module& module, const Target& /*target*/) {
  const auto lower = [](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    if (instruction.op != Op::fmul_zero) return std::nullopt;
    const Expr a(out, operands[0]);
    const Expr b(out, operands[1]);
    return select(equal(a, 0) | equal(b, 0), 0, a * b);
  };
  for (Function& function : module.functions) {
    if (std::ranges::find(function, Op::fmul_zero, &Instruction::op) != function.end())
      function = replace_values(function, lower);
  }
}

}  // namespace lanewise
