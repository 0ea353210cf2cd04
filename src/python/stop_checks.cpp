// Before:  loop { BODY; continue }
// After:   loop (trips = 0) { BODY; if (trips >= kUncheckedTrips) { if (flag) return }; continue trips + 1 }
//
// A short loop that is unrolled later has a constant `trips` in each copy, so its checks fold away. The flag is read
// with a plain load, as the sanitizer's clock is. A volatile one would make the CPU treat every loop as one that waits
// for another subgroup, which is much slower.

#include "python/stop_checks.h"

#include "ir/expression.h"
#include "ir/rewriter.h"

namespace lanewise::python {
namespace {

constexpr uint32_t kUncheckedTrips = 256;
// Only this many levels of a nest skip their first checks, since the unchecked trips of nested loops multiply.
constexpr uint32_t kUncheckedLevels = 2;
// No shader can declare this set.
constexpr uint32_t kSetOfFlag = ~0U - 1;

class StopChecker final : public Rewriter {
 public:
  StopChecker(const Function& source, uint32_t resource) : Rewriter(source), resource_(resource) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::loop) {
      visit_loop(instruction);
    } else if (instruction.op == Op::continue_) {
      visit_continue(instruction);
    } else {
      copy(instruction);
    }
  }

 private:
  // Describes a loop that is being copied.
  struct OpenLoop {
    Value trips;
    uint32_t levels = 1;  // This counts the loop itself and the levels of loops inside it.
  };

  void visit_loop(const Instruction& loop) {
    std::vector<Value> initial = map_all(loop.operands);
    initial.push_back(out().i32(0));
    const ValueRange parameters = open_like(loop, initial, source().types(loop.results)).parameters;
    bind_all(loop.parameters, parameters);
    open_.push_back({parameters[loop.parameters.size()]});
    visit_region(loop.body());
    bind_all(loop.results, out().end());
    const uint32_t levels = open_.back().levels;
    open_.pop_back();
    if (!open_.empty()) open_.back().levels = std::max(open_.back().levels, levels + 1);
  }

  void visit_continue(const Instruction& repeat) {
    const Expr trips(out(), open_.back().trips);
    const bool may_skip = open_.back().levels <= kUncheckedLevels;
    if (may_skip) out().begin_if(kUncheckedTrips <= trips);
    return_if_stopped();
    if (may_skip) {
      out().emit_yield();
      out().end();
    }
    std::vector<Value> next = map_all(repeat.operands);
    next.push_back(trips + 1);
    out().emit_continue(next);
  }

  void return_if_stopped() {
    const Value zero = out().i32(0);
    const Value flag = out().emit(Op::buffer, {zero}, {.index = resource_});
    out().begin_if(out().emit(Op::ine, {out().load(Type::i32, flag, zero, {.is_trusted = true}), zero}));
    out().emit_break(out().function().root());
    out().end();
  }

  uint32_t resource_;
  std::vector<OpenLoop> open_;
};

}  // namespace

void add_stop_checks(Module& module) {
  const auto resource = static_cast<uint32_t>(module.interface.resources.size());
  module.interface.resources.push_back({"stop", kSetOfFlag});
  module.functions.back() = StopChecker(module.entry(), resource).run();
}

}  // namespace lanewise::python
