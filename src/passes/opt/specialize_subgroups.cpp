// Before: the subgroup size is queried at run time.
// After: it is a constant. Ballot words past it are 0, and a reduction over a cluster at least that large is a
// reduction over the whole subgroup.

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {

void specialize_subgroups(Module& module, const Target& target) {
  const uint32_t size = target.subgroup_size;
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto operands) -> std::optional<Value> {
    const Attributes& attributes = instruction.attributes;
    if (instruction.op == Op::subgroup_size) return out.i32(size);
    if (instruction.op == Op::ballot && attributes.index * 32 >= size) return out.i32(0);
    if (instruction.op == Op::reduce_cluster && attributes.index >= size) {
      return out.emit(Op::reduce, {operands[0]}, {.combiner = attributes.combiner});
    }
    return std::nullopt;
  });
}

}  // namespace lanewise
