// Before: exp2, log2, sin and cos are instructions.
// After: they are polynomials. Subnormal results of exp2 and subnormal arguments of log2 count as 0, as Vulkan allows.

#include "ir/rewriter.h"
#include "maths/approximate.h"
#include "passes/passes.h"

namespace lanewise {

void lower_math(Module& module, const Target& /*target*/) {
  replace_values(module, [](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    switch (instruction.op) {
      case Op::exp2: return maths::approximate::exp2_polynomial({out, operands[0]});
      case Op::log2: return maths::approximate::log2_polynomial({out, operands[0]});
      case Op::sin: return maths::approximate::sin_polynomial({out, operands[0]});
      case Op::cos: return maths::approximate::cos_polynomial({out, operands[0]});
      default: return std::nullopt;
    }
  });
}

}  // namespace lanewise
