// Before: anything.
// After: a loop that ends after a known, small number of trips is that many copies of its body.
//
// The trips are counted by running the loop's constant arithmetic, so any counter will do, even one that halves, shifts
// or is a float. A loop's size includes its inner loops unrolled, so if a nest is too large, its outer loops stay.

#include <algorithm>
#include <unordered_map>

#include "ir/evaluate.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// A loop's budget is the most instructions that it may have after unrolling and folding. Unrolling costs compile time,
// so a loop gets this small budget unless the shader asks for unrolling, or unrolling may make a private array's
// indices constant.
constexpr uint32_t kUsualBudget = 256;
// A function's loops are no longer unrolled once they have added this many times UnrollingBudgets::wanted instructions,
// plus the function's original size.
constexpr uint32_t kMostGrowth = 8;
// Estimating a loop's size evaluates at most this many instructions for each one in its budget. The limit is needed
// because instructions that fold away take time to evaluate but use none of the budget.
constexpr uint32_t kStepsPerInstruction = 16;

uint32_t budget_for(const Function& function, const Instruction& loop, const UnrollingBudgets& budgets) {
  if (loop.attributes.unrolling == Unrolling::unwanted || loop.contents().size() > 2 * budgets.indexing) return 0;
  const bool is_wanted = loop.attributes.unrolling == Unrolling::wanted;
  uint32_t budget = is_wanted ? budgets.wanted : kUsualBudget;
  for (const Instruction& inner : function.all_in(loop.contents())) {
    if (inner.op == Op::barrier && !is_wanted) return 0;
    const bool is_private = has(inner.op, Property::access) && inner.attributes.space == Space::private_;
    if (is_private && !function.constant(inner.offset())) budget = budgets.indexing;
  }
  return budget;
}

// Describes what a loop would become if it were fully unrolled.
struct Unrolled {
  uint32_t trips = 0;  // the trips that reach the `continue`
  uint32_t size = 0;   // in instructions
};

// Evaluates the constant arithmetic of a loop and its inner loops, to count their trips and their unrolled size.
class UnrollEstimator {
 public:
  using Known = std::optional<Bits>;

  UnrollEstimator(const Function& function, const Instruction& outermost, const UnrollingBudgets& budgets,
                  std::function<Known(Value)> from_outside)
      : function_(function),
        outermost_(outermost),
        budgets_(budgets),
        from_outside_(std::move(from_outside)),
        steps_left_(int64_t{budget_for(function, outermost, budgets)} * kStepsPerInstruction) {}

  // Returns nothing if the number of trips is unknown or too large.
  std::optional<Unrolled> run(const Instruction& loop) {
    const Instruction& repeat = function_.terminator(loop.body());
    if (repeat.op != Op::continue_) return std::nullopt;
    const uint32_t budget = budget_for(function_, loop, budgets_);
    std::span<const Value> arriving = loop.operands;
    for (Unrolled unrolled; unrolled.size < budget && steps_left_ > 0; ++unrolled.trips) {
      std::vector<Known> parameters;
      for (const Value value : arriving) parameters.push_back(value_of(value));
      for (size_t i = 0; i < parameters.size(); ++i) known_[loop.parameters[i]] = parameters[i];
      bool has_known_test = false;
      for (const Instruction& instruction : function_.children(loop.body())) {
        unrolled.size += size_of(instruction);
        const std::optional<Region> taken = arm_taken(instruction);
        if (taken && leaves(instruction, *taken)) return unrolled;
        has_known_test |= taken.has_value();
      }
      if (!has_known_test) break;
      arriving = repeat.operands;
    }
    return std::nullopt;
  }

 private:
  std::optional<Region> arm_taken(const Instruction& instruction) {
    const Known condition = instruction.op == Op::if_ ? value_of(instruction.operands[0]) : std::nullopt;
    if (!condition) return std::nullopt;
    return *condition != 0 ? instruction.body() : instruction.else_body();
  }

  bool leaves(const Instruction& branch, Region arm) const {
    return std::ranges::none_of(function_.breaks_to(branch),
                                [&](const Instruction* jump) { return arm.contains(jump->position); });
  }

  uint32_t size_of(Region region) {
    uint32_t size = 0;
    for (const Instruction& instruction : function_.children(region)) size += size_of(instruction);
    return size;
  }

  uint32_t size_of(const Instruction& instruction) {
    --steps_left_;
    if (has(instruction.op, Property::arithmetic)) return (known_[instruction.result()] = compute(instruction)) ? 0 : 1;
    if (has(instruction.op, Property::access)) {
      return instruction.attributes.space == Space::private_ && value_of(instruction.offset()) ? 0 : 1;
    }
    if (instruction.op == Op::loop) return run(instruction).value_or(Unrolled{0, instruction.contents().size()}).size;
    if (const std::optional<Region> taken = arm_taken(instruction)) return size_of(*taken);
    return has(instruction.op, Property::terminator) ? 0 : 1 + size_of(instruction.contents());
  }

  Known compute(const Instruction& instruction) {
    std::array<Bits, 3> operands{};
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Known operand = value_of(instruction.operands[i]);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    return evaluate(instruction.op, function_.type(instruction.result()), function_.type(instruction.operands[0]),
                    operands);
  }

  Known value_of(Value value) {
    const Position definition = function_.info(value).definition;
    return definition == kNowhere || definition < outermost_.position ? from_outside_(value) : known_[value];
  }

  const Function& function_;
  const Instruction& outermost_;
  UnrollingBudgets budgets_;
  std::function<Known(Value)> from_outside_;
  int64_t steps_left_;
  std::unordered_map<Value, Known> known_;
};

class Unroller final : public Rewriter {
 public:
  Unroller(const Function& source, const Target& target) : Rewriter(source), budgets_(target.unrolling) {}

 protected:
  void visit(const Instruction& instruction) override {
    const std::optional<Unrolled> unrolled = instruction.op == Op::loop ? plan(instruction) : std::nullopt;
    if (!unrolled) {
      copy(instruction);
      return;
    }
    const uint32_t growth_after = growth_ + unrolled->size + unrolled->trips;
    const Instruction& repeat = source().terminator(instruction.body());
    redirect(instruction, out().begin_block(source().types(instruction.results)));
    bind_all(instruction.parameters, map_all(instruction.operands));
    for (uint32_t trip = 0; trip <= unrolled->trips && out().is_reachable(); ++trip) {
      visit_region({instruction.position + 1, repeat.position});
      bind_all(instruction.parameters, map_all(repeat.operands));
    }
    bind_all(instruction.results, out().end());
    growth_ = std::max(growth_, growth_after);
  }

 private:
  std::optional<Unrolled> plan(const Instruction& loop) {
    if (growth_ > (kMostGrowth * budgets_.wanted) + source().size()) return std::nullopt;
    // A value from outside may have become a constant as an enclosing loop was unrolled.
    return UnrollEstimator(source(), loop, budgets_,
                           [this](Value value) { return out().function().constant(map(value)); })
        .run(loop);
  }

  UnrollingBudgets budgets_;
  uint32_t growth_ = 0;
};

}  // namespace

void unroll_loops(Module& module, const Target& target) { rewrite_functions<Unroller>(module, target); }

}  // namespace lanewise
