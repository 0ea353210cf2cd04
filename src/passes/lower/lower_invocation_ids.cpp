// Before: an invocation may ask for its local id, lane and subgroup.
// After: all three are arithmetic on local_index, where the stride analysis can follow them.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {

void lower_invocation_ids(Module& module, const Target& target) {
  const std::array<uint32_t, 3> size = module.interface.workgroup_size;
  const std::array<uint32_t, 3> steps = {1, size[0], size[0] * size[1]};
  replace_values(module, [&](Builder& out, const Instruction& instruction, auto /*operands*/) -> std::optional<Value> {
    const auto index = [&] { return Expr(out, out.emit(Op::local_index)); };
    const uint32_t axis = instruction.attributes.index;
    switch (instruction.op) {
      case Op::lane_id: return index() & (target.subgroup_size - 1);
      case Op::subgroup_id: return index() / target.subgroup_size;
      case Op::local_id: {
        const bool is_outermost = steps[axis] * size[axis] == module.interface.invocations();
        const Expr row = index() / steps[axis];
        return is_outermost ? row : row.apply(Op::urem, size[axis]);
      }
      default: return std::nullopt;
    }
  });
}

}  // namespace lanewise
