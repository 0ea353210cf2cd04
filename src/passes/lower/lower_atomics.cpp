// Before: anything.
// After: an atomic update that the target cannot do natively is a loop around a compare-and-swap.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

Value update_in_loop(Builder& out, std::span<const Value> operands, Attributes attributes) {
  const Op combiner = std::exchange(attributes.combiner, Attributes{}.combiner);
  const Type type = out.type(operands[2]);
  const std::array bits = {integer_type(bit_width(type))};
  Attributes relaxed = attributes;
  relaxed.ordering = Ordering::relaxed;
  const Value first = out.append(Op::atomic_load, operands.first(2), bits, relaxed)[0];

  const Instruction& loop = out.begin_loop({&first, 1}, bits);
  const Expr expected(out, loop.parameters[0]);
  const Expr updated = expected.as(type).apply(combiner, operands[2]).as_integer();
  const Value found = out.append(Op::atomic_swap_if, std::array<Value, 4>{operands[0], operands[1], expected, updated},
                                 bits, attributes)[0];
  out.begin_if(equal(expected.with(found), expected));
  out.emit_break(loop, {&found, 1});
  out.end();
  out.emit_continue({&found, 1});
  return Expr(out, out.end()[0]).as(type);
}

}  // namespace

void lower_atomics(Module& module, const Target& target) {
  if (!target.has_atomic) return;
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    if (instruction.op != Op::atomic_update || target.has_atomic(instruction.attributes, out.type(operands[2])))
      return std::nullopt;
    return update_in_loop(out, operands, instruction.attributes);
  });
}

}  // namespace lanewise
