// Before: fdiv and sqrt are correctly rounded.
// After: the code suits hardware whose reciprocal, rsqrt and sqrt are estimates that flush subnormals. Vulkan allows
// those for an f32 that is not exact. Any other root is refined by Goldschmidt's iteration, and any other division
// stays for the back end.

#include <limits>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Computes a square root by refining the estimate from rsqrt. A tiny x is scaled up first, so that the error terms do
// not become subnormal.
Expr refined_root(Expr x) {
  const bool is_double = x.type() == Type::f64;
  const double root_of_scale = is_double ? 0x1p128 : 0x1p16;
  const Expr is_tiny = x < (is_double ? 0x1p-767 : 0x1p-96);
  const Expr scaled = select(is_tiny, x * (root_of_scale * root_of_scale), x);
  const Expr estimate = scaled.apply(Op::rsqrt);
  Expr root = scaled * estimate;
  Expr half_inverse = estimate * 0.5;
  const Expr error = fma(-half_inverse, root, x.number(0.5));
  half_inverse = fma(half_inverse, error, half_inverse);
  root = fma(root, error, root);
  for (int step = 0; step < (is_double ? 2 : 1); ++step) root = fma(fma(-root, root, scaled), half_inverse, root);
  const Expr is_own_root = equal(x, 0) | equal(x, std::numeric_limits<double>::infinity());
  return select(is_own_root, x, select(is_tiny, root * (1 / root_of_scale), root));
}

// Divides by multiplying by the estimated reciprocal. If the dividend was converted from an integer and the divisor is
// a constant, as when UNORM data is unpacked, one correction step is added. In that case the step makes the quotient
// exact, and cannot overflow.
Expr estimated_quotient(Expr dividend, Expr divisor) {
  const Function& function = dividend.builder().function();
  const Expr inverse = divisor.apply(Op::reciprocal);
  const Expr estimate = inverse * dividend;
  const double known = to_double(divisor.type(), function.constant(divisor).value_or(0));
  const bool is_integer =
      function.producer(dividend, Op::u_to_f) != nullptr || function.producer(dividend, Op::s_to_f) != nullptr;
  return is_integer && known > 1 && known < 0x1p32 ? fma(fma(-estimate, divisor, dividend), inverse, estimate)
                                                   : estimate;
}

// Computes an f16 division or root in f32. An f16 is never subnormal as an f32, and has so few digits that the f32
// estimates round to the correct f16 or nearly so.
Expr in_single(Op op, Expr a, Expr b, bool may_estimate) {
  const Expr wide = a.convert(Op::fconvert, Type::f32);
  if (op != Op::fdiv) return wide.apply(op).convert(Op::fconvert, Type::f16);
  const Expr divisor = b.convert(Op::fconvert, Type::f32);
  return (may_estimate ? estimated_quotient(wide, divisor) : wide / divisor).convert(Op::fconvert, Type::f16);
}

}  // namespace

void use_estimates(Module& module, const Target& /*target*/) {
  const bool is_vulkan = module.interface.stage != Stage::kernel;
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    const Op op = instruction.op;
    if (op != Op::fdiv && op != Op::sqrt && op != Op::rsqrt) return std::nullopt;
    const Expr a(out, operands.front());
    const Expr b(out, operands.back());
    const bool may_estimate = is_vulkan && !instruction.attributes.exact;
    if (a.type() == Type::f16) return in_single(op, a, b, may_estimate);
    if (a.type() == Type::f32 && may_estimate) return op == Op::fdiv ? estimated_quotient(a, b) : a.apply(op);
    if (op == Op::fdiv) return std::nullopt;
    out.set_exact(true);
    return op == Op::sqrt ? refined_root(a) : 1 / refined_root(a);
  });
}

}  // namespace lanewise
