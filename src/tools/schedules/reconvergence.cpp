// Before: lanes that enter a construct together reconverge at its end.
// After: they do so only if their whole subgroup entered it, which is all that SPV_KHR_subgroup_uniform_control_flow
// promises. Without that extension a shader is promised even less.
//
// The lanes still run together. But each keeps a hash of the branches that it has taken, and a subgroup operation sees
// only the lanes whose hash is the same. SPIR-V calls such a set of lanes a tangle.

#include "analysis/uniformity.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "tools/schedules/schedule.h"

namespace lanewise::schedules {
namespace {

constexpr uint32_t kHashFactor = 0x0100'0193;
constexpr uint32_t kLanesInWord = 32;

bool is_subgroup_operation(const Instruction& it) { return has(it.op, Property::convergent) && it.op != Op::barrier; }

// Tests whether an `if` is only part of the translation of one SPIR-V instruction, so that the shader has no branch
// there.
bool is_generated(const Function& function, const Instruction& branch) {
  const auto is_of_same = [&](const Instruction& it) { return it.location.offset == branch.location.offset; };
  return std::ranges::all_of(function.all_in(branch.contents()), is_of_same);
}

// Lists the shader's branches that may divide a subgroup before one of its operations.
std::vector<Position> dividing_branches(const Function& function, uint32_t subgroup_size) {
  Position end = 0;
  for (const Instruction& it : function) {
    for (Position at = it.position; is_subgroup_operation(it) && at != 0; at = function[at].parent) {
      if (at == it.position || function[at].op == Op::loop) end = std::max(end, function[at].end);
    }
  }
  if (end == 0) return {};
  const Uniformity uniformity(function, subgroup_size, subgroup_size);
  std::vector<Position> branches;
  for (const Instruction& it : function.all_in({0, end})) {
    if (it.op == Op::if_ && !uniformity.is_uniform(it.operands[0]) && !is_generated(function, it))
      branches.push_back(it.position);
  }
  return branches;
}

class Tangler final : public Rewriter {
 public:
  Tangler(Module& module, std::vector<Position> branches, uint32_t subgroup_size)
      : Rewriter(module.entry()),
        branches_(std::move(branches)),
        subgroup_size_(subgroup_size),
        invocations_(module.interface.invocations()),
        variable_(module.add_variable({.name = "tangle", .size = sizeof(uint32_t)})) {}

 protected:
  void visit(const Instruction& it) override {
    if (it.position == 1) set_tangle(out().i32(0));
    const auto next_branch = std::ranges::lower_bound(branches_, it.position);
    if (next_branch != branches_.end() && *next_branch < it.end) {
      visit_dividing(it, *next_branch == it.position);
    } else if (it.op == Op::shuffle || it.op == Op::shuffle_xor) {
      visit_shuffle(it);
    } else if (is_subgroup_operation(it)) {
      run_in_each_tangle(it);
    } else {
      copy(it);
    }
  }

 private:
  Expr tangle() { return {out(), out().load(Type::i32, out().address(variable_), out().i32(0), kPrivate)}; }
  void set_tangle(Value hash) { out().store(out().address(variable_), out().i32(0), {&hash, 1}, kPrivate); }

  Expr is_subgroup_whole() {
    Expr active(out(), out().i32(0));
    for (uint32_t word = 0; word * kLanesInWord < subgroup_size_; ++word)
      active =
          active + active.with(out().emit(Op::ballot, {out().boolean(true)}, {.index = word})).apply(Op::bit_count);
    const Expr before = active.with(out().emit(Op::subgroup_id)) * subgroup_size_;
    return equal(active, (invocations_ - before).apply(Op::umin, subgroup_size_));
  }

  // Handles a construct that is one of the dividing branches, or that holds one.
  void visit_dividing(const Instruction& construct, bool is_branch) {
    const Expr before = tangle();
    const Expr reconverges = is_subgroup_whole();
    if (is_branch) {
      const Expr side = select(before.with(map(construct.operands[0])), 1, before.number(2));
      set_tangle((before * kHashFactor) + side);
    }
    copy(construct);
    if (out().is_reachable()) set_tangle(select(reconverges, before, tangle()));
  }

  // A lane in another tangle counts as inactive, so what is read from it is undefined. Inverting it makes that show.
  void visit_shuffle(const Instruction& shuffle) {
    const Value lane = map(shuffle.operands[1]);
    const Expr own = tangle();
    const Expr value = own.with(map(shuffle.operands[0])).apply(shuffle.op, lane);
    const Expr spoiled = (~value.as_integer()).as(value.type());
    bind(shuffle.result(), select(equal(own.apply(shuffle.op, lane), own), value, spoiled));
  }

  void run_in_each_tangle(const Instruction& operation) {
    const Expr own = tangle();
    const Instruction& loop = out().begin_loop({}, source().types(operation.results));
    out().begin_if(equal(own, own.apply(Op::broadcast_first)));
    copy(operation);
    out().emit_break(loop, map_all(operation.results));
    out().end();
    out().emit_continue();
    bind_all(operation.results, out().end());
  }

  std::vector<Position> branches_;
  uint32_t subgroup_size_;
  uint32_t invocations_;
  uint32_t variable_;
};

}  // namespace

// It takes one branch to make a subgroup partial, and another to divide the lanes that are left.
bool can_withhold_reconvergence(const Module& module, uint32_t subgroup_size) {
  return !module.interface.asks_for_reconvergence && dividing_branches(module.entry(), subgroup_size).size() > 1;
}

void withhold_reconvergence(Module& module, const Schedule& schedule, uint32_t subgroup_size) {
  std::vector<Position> branches = dividing_branches(module.entry(), subgroup_size);
  if (schedule.variation() != 0) std::erase_if(branches, [&](Position at) { return schedule.random(at) % 2 == 0; });
  module.functions.back() = Tangler(module, std::move(branches), subgroup_size).run();
}

}  // namespace lanewise::schedules
