// Before: a break may leave any construct.
// After: a break returns, ends an arm of its `if`, or leaves the innermost block or loop. A break that left several
// constructs now sets a flag in a private variable and leaves only the innermost. After each construct, the flag is
// tested and the next one is left. No other code runs in between, so the same lanes meet at the target as before.

#include <map>
#include <set>

#include "ir/rewriter.h"
#include "spirv/write/passes.h"

namespace lanewise::to_spirv {
namespace {

constexpr uint32_t kSlotBytes = 8;

class Flattener final : public Rewriter {
 public:
  Flattener(const Function& source, Module& module) : Rewriter(source), module_(module), is_breakable_(source.size()) {
    for (const Instruction& it : source) {
      is_breakable_[it.position] = it.op == Op::block || it.op == Op::loop;
      if (is_far(it)) is_breakable_[it.target] = true;
    }
    for (const Instruction& jump : source) {
      for (Position at = jump.parent; is_far(jump) && at != jump.target; at = source[at].parent) {
        if (is_breakable_[at] && !passing_[at].insert(jump.target).second) break;
      }
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (is_far(instruction)) {
      leave(instruction.target, map_all(instruction.operands));
    } else if (is_breakable_[instruction.position]) {
      visit_breakable(instruction);
    } else {
      copy(instruction);
    }
  }

 private:
  // Pairs an enclosing construct's position in the source with its copy that is being built.
  struct Open {
    Position position;
    const Instruction* built;
  };

  static bool is_far(const Instruction& it) { return it.op == Op::break_ && it.target != 0 && it.target != it.parent; }

  // Returns the variable for the breaks to `target`. Its first slot holds the flag that says that such a break is under
  // way, and the other slots hold the values that the break passes.
  Value variable_for(Position target) {
    const auto [entry, is_new] = variables_.try_emplace(target);
    const auto size = static_cast<uint32_t>(source()[target].results.size() + 1) * kSlotBytes;
    if (is_new) entry->second = module_.add_variable({.size = size});
    return out().address(entry->second);
  }

  void set(Position target, uint32_t slot, Value value) {
    out().store(variable_for(target), out().i32(slot * kSlotBytes), {&value, 1}, kPrivate);
  }
  Value get(Position target, uint32_t slot, Type type) {
    return out().load(type, variable_for(target), out().i32(slot * kSlotBytes), kPrivate);
  }

  void leave(Position target, std::span<const Value> values) {
    const Instruction& innermost = *open_.back().built;
    if (open_.back().position == target) {
      out().emit_break(innermost, values);
      return;
    }
    set(target, 0, out().boolean(true));
    for (uint32_t i = 0; i < values.size(); ++i) set(target, i + 1, values[i]);
    std::vector<Value> unused;
    for (const Type type : out().function().types(innermost.results)) unused.push_back(out().constant(type, 0));
    out().emit_break(innermost, unused);
  }

  void go_on_to(Position target) {
    out().begin_if(get(target, 0, Type::i1));
    std::vector<Value> values;
    for (const Value result : source()[target].results)
      values.push_back(get(target, static_cast<uint32_t>(values.size()) + 1, source().type(result)));
    leave(target, values);
    out().end();
  }

  void visit_breakable(const Instruction& construct) {
    const std::set<Position>& targets = passing_[construct.position];
    for (const Position target : targets) set(target, 0, out().boolean(false));
    const std::vector<Type> types = source().types(construct.results);
    if (construct.op == Op::if_) {
      open_.push_back({construct.position, &out().begin_block(types)});
      copy(construct);
      out().emit_yield(map_all(construct.results));
    } else {
      open_.push_back({construct.position, &open_like(construct, map_all(construct.operands), types)});
      bind_all(construct.parameters, open_.back().built->parameters);
      visit_region(construct.body());
    }
    open_.pop_back();
    bind_all(construct.results, out().end());
    for (const Position target : targets) {
      if (out().is_reachable()) go_on_to(target);
    }
  }

  Module& module_;
  std::vector<bool> is_breakable_;                  // set for blocks, loops, and each `if` that a nested break leaves
  std::map<Position, std::set<Position>> passing_;  // by construct: the targets of breaks that pass its end
  std::map<Position, uint32_t> variables_;
  std::vector<Open> open_;
};

}  // namespace

void flatten_breaks(Module& module, const Target& /*target*/) { rewrite_functions<Flattener>(module, module); }

}  // namespace lanewise::to_spirv
