#include "target/cpu/pack_workgroups.h"

#include <algorithm>

#include "ir/expression.h"
#include "ir/rewriter.h"

namespace lanewise::cpu {
namespace {

bool could_tell(const Function& function, const Module& module, const Instruction& instruction) {
  const auto is_of_workgroup = [&](Value operand) {
    const std::optional<uint32_t> variable = function.variable(operand);
    if (!variable) return false;
    const Space space = module.variables[*variable].space;
    return space != Space::private_ && space != Space::constant;
  };
  return has(instruction.op, Property::convergent) || instruction.op == Op::pause || instruction.op == Op::print ||
         std::ranges::any_of(instruction.operands, is_of_workgroup);
}

}  // namespace

uint32_t pack_workgroups(Module& module, Isa isa) {
  const uint32_t size = module.interface.invocations();
  const uint32_t count = native_lanes(isa) / size;
  const Function& entry = module.entry();
  if (count < 2 || std::ranges::any_of(entry, [&](const Instruction& it) { return could_tell(entry, module, it); }))
    return 1;
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto /*operands*/) -> std::optional<Value> {
    const auto query = [&](Op op) { return Expr(out, out.emit(op)); };
    if (instruction.op == Op::local_index) return query(Op::local_index).apply(Op::urem, size);
    if (instruction.op != Op::workgroup_id || instruction.attributes.index != 0) return std::nullopt;
    return query(Op::workgroup_id) + (query(Op::local_index) / size);
  });
  module.interface.workgroup_size = {size * count, 1, 1};
  return count;
}

}  // namespace lanewise::cpu
