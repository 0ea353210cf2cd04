// Before: the target has flat addresses, but no instruction that accesses memory through one.
// After: no access or variable is generic. Where a base does not show its space, branches test it with points_into for
// each space from which an address escapes. No other invocation can see private memory, so an atomic there is a load
// and a store.

#include <algorithm>
#include <set>

#include "analysis/objects.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

bool is_generic_access(const Instruction& instruction) {
  return has(instruction.op, Property::access) && instruction.attributes.space == Space::generic;
}

// Returns the spaces of the variables whose addresses escape. Besides buffers, these are all that a generic pointer has
// to be tested for.
std::vector<Space> escaping_spaces(const Module& module) {
  std::set<Space> spaces;
  for (const Function& function : module.functions) {
    for (const uint32_t index : variables_used_as_values(function)) spaces.insert(module.variables[index].space);
  }
  spaces.erase(Space::constant);
  return {spaces.begin(), spaces.end()};
}

class GenericLowering final : public Rewriter {
 public:
  GenericLowering(const Function& source, const Module& module, std::span<const Space> spaces)
      : Rewriter(source), module_(module), spaces_(spaces) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (!is_generic_access(instruction)) {
      copy(instruction);
      return;
    }
    Access access{instruction.op, map_all(instruction.operands), source().types(instruction.results),
                  instruction.attributes};
    if (const std::optional<Space> space = space_of(instruction.base())) {
      bind_all(instruction.results, emit_in(*space, access));
      return;
    }
    // The whole address is tested, because the base alone may lie outside the memory that is accessed.
    const Expr offset(out(), std::exchange(access.operands[1], out().i32(0)));
    const uint32_t displacement = std::exchange(access.attributes.displacement, 0);
    const Expr distance = (displacement == 0 ? offset : offset + displacement).resize_unsigned(Type::i64);
    if (out().function().constant(distance) != 0)
      access.operands[0] = out().emit(Op::advance, {access.operands[0], distance});
    bind_all(instruction.results, emit_in_one_of(spaces_, access));
  }

 private:
  // Holds a copy of a memory instruction, so that it can be emitted once for each space that it may reach.
  struct Access {
    Op op;
    std::vector<Value> operands;
    std::vector<Type> results;
    Attributes attributes;
  };

  std::optional<Space> space_of(Value base) const {
    if (const std::optional<uint32_t> index = source().variable(base)) return module_.variables[*index].space;
    if (source().producer(base, Op::push_constants) != nullptr) return Space::constant;
    if (spaces_.empty() || source().producer(base, Op::buffer) != nullptr) return Space::buffer;
    return std::nullopt;
  }

  ValueRange emit_in_one_of(std::span<const Space> spaces, const Access& access) {
    if (spaces.empty()) return emit_in(Space::buffer, access);
    out().begin_if(out().emit(Op::points_into, {access.operands[0]}, {.index = static_cast<uint32_t>(spaces[0])}),
                   access.results);
    yield(emit_in(spaces[0], access));
    out().begin_else();
    yield(emit_in_one_of(spaces.subspan(1), access));
    return out().end();
  }

  void yield(ValueRange values) { out().emit_yield(std::vector(values.begin(), values.end())); }

  ValueRange emit_in(Space space, const Access& access) {
    if (space == Space::private_ || space == Space::constant) return emit_unshared(space, access);
    Attributes attributes = access.attributes;
    attributes.space = space;
    return out().append(access.op, access.operands, access.results, attributes);
  }

  // Writing a constant is undefined, and does nothing here.
  ValueRange emit_unshared(Space space, const Access& access) {
    const Attributes attributes{.displacement = access.attributes.displacement, .space = space};
    const std::span<const Value> address = std::span(access.operands).first(2);
    const ValueRange old =
        access.results.empty() ? ValueRange() : out().append(Op::load, address, access.results, attributes);
    if (space == Space::constant || !has(access.op, Property::writes)) return old;
    std::vector<Value> stored(access.operands.begin() + 2, access.operands.end());
    if (access.op == Op::atomic_update) {
      stored = {out().emit(access.attributes.combiner, {old[0], stored[0]})};
    } else if (access.op == Op::atomic_swap_if) {
      stored = {out().emit(Op::select, {out().emit(Op::ieq, {old[0], stored[0]}), stored[1], old[0]})};
    }
    out().store(address[0], address[1], stored, attributes);
    return old;
  }

  const Module& module_;
  std::span<const Space> spaces_;
};

}  // namespace

void lower_generic_accesses(Module& module, const Target& /*target*/) {
  for (Variable& variable : module.variables) {
    if (variable.space == Space::generic) variable.space = Space::shared;
  }
  const auto has_any = [](const Function& function) { return std::ranges::any_of(function, is_generic_access); };
  if (std::ranges::none_of(module.functions, has_any)) return;
  const std::vector<Space> spaces = escaping_spaces(module);
  rewrite_functions<GenericLowering>(module, module, spaces);
}

}  // namespace lanewise
