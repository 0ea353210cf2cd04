// Before: anything.
// After: every instruction, result and loop parameter contributes to an effect or to the function's results.

#include "analysis/slice.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

class DeadCodeRemover final : public Rewriter {
 public:
  explicit DeadCodeRemover(const Function& source) : Rewriter(source), live_(source) {
    for (const Instruction& instruction : source) {
      // A loop may be waiting for another invocation, so it stays even if it computes nothing.
      if (instruction.has_effects() || instruction.op == Op::loop || instruction.op == Op::function) {
        live_.add(instruction);
      }
    }
    for (const Value result : source.root().results) live_.add(result);
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::break_) {
      const ValueRange results = source()[instruction.target].results;
      out().emit_break(target_of(instruction), map_all(where_live(instruction.operands, results)));
    } else if (instruction.op == Op::continue_) {
      out().emit_continue(map_all(where_live(instruction.operands, source()[instruction.parent].parameters)));
    } else if (!live_.contains(instruction) && instruction.op != Op::unreachable) {
      return;
    } else if (has(instruction.op, Property::construct)) {
      visit_construct(instruction);
    } else {
      copy(instruction);
    }
  }

 private:
  std::vector<Value> where_live(const auto& values, ValueRange counterparts) const {
    std::vector<Value> kept;
    for (size_t i = 0; i < values.size(); ++i) {
      if (live_.contains(counterparts[i])) kept.push_back(values[i]);
    }
    return kept;
  }

  void bind_live(ValueRange old_values, ValueRange new_values) {
    auto next = new_values.begin();
    for (const Value value : where_live(old_values, old_values)) bind(value, *next++);
  }

  void visit_construct(const Instruction& construct) {
    const std::vector<Value> operands = construct.op == Op::loop
                                            ? map_all(where_live(construct.operands, construct.parameters))
                                            : map_all(construct.operands);
    const std::vector<Type> types = source().types(where_live(construct.results, construct.results));
    bind_live(construct.parameters, open_like(construct, operands, types).parameters);
    visit_region(construct.body());
    if (construct.op == Op::if_) {
      out().begin_else();
      visit_region(construct.else_body());
    }
    bind_live(construct.results, out().end());
  }

  Slice live_;
};

}  // namespace

void remove_dead_code(Module& module, const Target& /*target*/) { rewrite_functions<DeadCodeRemover>(module); }

}  // namespace lanewise
