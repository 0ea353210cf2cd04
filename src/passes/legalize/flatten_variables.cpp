// Before: pointers are resolved, but the address of a kernel's private variable may still escape.
// After: a private variable whose address escapes is in the generic space, with one copy for each invocation, so that
// it has a real address. In other private variables, all accesses to one place have the same size, so a back end may
// lay them out as it likes. No points_into remains. The pass does nothing if Target::has_flat_addresses is set.

#include <map>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/private_accesses.h"
#include "support/bits.h"

namespace lanewise {
namespace {

class Flattener final : public Rewriter {
 public:
  explicit Flattener(Module& module) : Rewriter(module.entry()), module_(module) {
    const PrivateAccesses contained = private_accesses(module, source());
    for (const Value value : ValueRange(0, source().value_count())) {
      const std::optional<uint32_t> index = source().variable(value);
      if (index) variables_.emplace(*index, value);
    }
    const std::vector<bool> is_used = module.used_variables();
    std::erase_if(variables_, [&](const auto& entry) { return !is_used[entry.first]; });
    for (const auto& [index, address] : variables_) {
      Variable& variable = module.variables[index];
      if (variable.space != Space::private_ || contained.contains(index)) continue;
      const uint32_t pitch = align_up(variable.size, variable.alignment);
      variable = {variable.name, Space::generic, pitch * module.interface.invocations(), false, {}, variable.alignment};
      const Expr own_copy = Expr(out(), out().emit(Op::local_index)) * pitch;
      bind(address, out().emit(Op::advance, {out().address(index), own_copy.resize_unsigned(Type::i64)}));
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::points_into) {
      bind(instruction.result(),
           points_into({out(), map(instruction.operands[0])}, static_cast<Space>(instruction.attributes.index)));
      return;
    }
    Instruction changed = instruction;
    if (has(instruction.op, Property::access) && instruction.attributes.space == Space::private_) {
      changed.attributes.space = space_of(instruction.base());
    }
    copy(changed);
  }

 private:
  Space space_of(Value base) const {
    const std::optional<uint32_t> variable = source().variable(base);
    return variable ? module_.variables[*variable].space : Space::generic;
  }

  Expr points_into(Expr pointer, Space space) {
    if (space == Space::buffer) return ~(points_into(pointer, Space::shared) | points_into(pointer, Space::private_));
    Expr is_inside(out(), out().boolean(false));
    for (const auto& [index, address] : variables_) {
      const Variable& variable = module_.variables[index];
      if (variable.space != (space == Space::private_ ? Space::generic : space)) continue;
      is_inside = is_inside | (pointer.as_integer() - pointer.with(out().address(index)).as_integer() < variable.size);
    }
    return is_inside;
  }

  Module& module_;
  std::map<uint32_t, Value> variables_;  // the used variables, with their addresses
};

}  // namespace

void flatten_variables(Module& module, const Target& target) {
  if (module.interface.stage != Stage::kernel || target.has_flat_addresses) return;
  module.functions.back() = Flattener(module).run();
  split_pointers(module, target);
  narrow_offsets(module, target);
  unify_accesses(module, target);
}

}  // namespace lanewise
