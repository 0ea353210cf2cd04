// Before: calls are inlined, loops that poll have their pauses, and invocations know only their local_index.
// After: if a workgroup has at most half of the target's merged_invocations, and they never communicate, several
// workgroups that are neighbours in x have become one. The merged workgroup runs with the id of the first of them.
//
// The back end must advance the x id by the number of workgroups that were merged, and disable the invocations whose
// original workgroup lies past the end of the dispatch.

#include <algorithm>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Returns whether the instruction would behave differently in a larger workgroup.
bool could_tell(const Function& function, const Module& module, const Instruction& instruction) {
  const auto is_of_workgroup = [&](Value operand) {
    const std::optional<uint32_t> variable = function.variable(operand);
    if (!variable) return false;
    const Space space = module.variables[*variable].space;
    return space != Space::private_ && space != Space::constant;
  };
  return has(instruction.op, Property::convergent) || instruction.op == Op::pause || instruction.op == Op::print ||
         instruction.op == Op::trace || std::ranges::any_of(instruction.operands, is_of_workgroup);
}

}  // namespace

void merge_workgroups(Module& module, const Target& target) {
  const uint32_t size = module.interface.invocations();
  const uint32_t count = target.merged_invocations / size;
  const Function& entry = module.entry();
  if (count < 2 || std::ranges::any_of(entry, [&](const Instruction& it) { return could_tell(entry, module, it); }))
    return;
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto /*operands*/) -> std::optional<Value> {
    const auto query = [&](Op op) { return Expr(out, out.emit(op)); };
    if (instruction.op == Op::local_index) return query(Op::local_index).apply(Op::urem, size);
    if (instruction.op != Op::workgroup_id || instruction.attributes.index != 0) return std::nullopt;
    const Expr first = query(Op::workgroup_id);
    return first + (query(Op::local_index) / size);
  });
  module.interface.workgroup_size = {size * count, 1, 1};
  fold(module, target);
  number_values(module, target);
}

}  // namespace lanewise
