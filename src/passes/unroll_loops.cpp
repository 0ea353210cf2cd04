// Before: anything.
// After: a loop that ends after a known, small number of trips is that many copies of its body.
//
// The trips are counted by running the loop's constant arithmetic, so any counter will do: halving, shifting, floats.

#include <algorithm>
#include <unordered_map>

#include "ir/evaluate.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// In instructions of the unrolled loop. Unrolling costs compile time, so more is spent only where it may take an array
// out of memory, or where the author asks.
constexpr uint32_t kUsualBudget = 320;
constexpr uint32_t kLargeBudget = 2048;
// Bounds what nested loops, each within its budget, add together.
constexpr uint32_t kMostGrowth = 4 * kLargeBudget;

class Unroller final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void visit(const Instruction& instruction) override {
    const std::optional<uint32_t> trips = instruction.op == Op::loop ? trip_count(instruction) : std::nullopt;
    if (!trips) {
      copy(instruction);
      return;
    }
    growth_ += *trips * instruction.contents().size();
    const Instruction& repeat = source().terminator(instruction.body());
    redirect(instruction, out().begin_block(source().types(instruction.results)));
    bind_all(instruction.parameters, map_all(instruction.operands));
    for (uint32_t trip = 0; trip <= *trips && out().is_reachable(); ++trip) {
      visit_region({instruction.position + 1, repeat.position});
      bind_all(instruction.parameters, map_all(repeat.operands));
    }
    bind_all(instruction.results, out().end());
  }

 private:
  uint32_t budget_for(const Instruction& loop) const {
    if (loop.attributes.unrolling == Unrolling::unwanted || growth_ > kMostGrowth + source().size()) return 0;
    if (loop.attributes.unrolling == Unrolling::wanted) return kLargeBudget;
    uint32_t budget = kUsualBudget;
    for (const Instruction& inner : source().all_in(loop.contents())) {
      if (inner.op == Op::barrier) return 0;
      const bool is_private = has(inner.op, Property::access) && inner.attributes.space == Space::private_;
      if (is_private && !source().constant(inner.offset())) budget = kLargeBudget;
    }
    return budget;
  }

  // How often the loop repeats, if that is known and within its budget.
  std::optional<uint32_t> trip_count(const Instruction& loop) {
    const Instruction& repeat = source().terminator(loop.body());
    if (repeat.op != Op::continue_ || loop.contents().size() > kLargeBudget) return std::nullopt;
    const uint32_t most_trips = budget_for(loop) / loop.contents().size();
    std::span<const Value> arriving = loop.operands;
    known_.clear();
    for (uint32_t trips = 0; trips <= most_trips && most_trips != 0; ++trips) {
      std::vector<std::optional<Bits>> parameters;
      for (const Value value : arriving) parameters.push_back(value_of(loop, value));
      for (size_t i = 0; i < parameters.size(); ++i) known_[loop.parameters[i]] = parameters[i];
      if (trip_leaves(loop)) return trips;
      arriving = repeat.operands;
    }
    return std::nullopt;
  }

  bool trip_leaves(const Instruction& loop) {
    for (const Instruction& instruction : source().children(loop.body())) {
      if (has(instruction.op, Property::arithmetic)) known_[instruction.result()] = compute(loop, instruction);
      if (instruction.op != Op::if_) continue;
      const std::optional<Bits> condition = value_of(loop, instruction.operands[0]);
      if (!condition) continue;
      const Region taken = *condition != 0 ? instruction.body() : instruction.else_body();
      const auto stays = [&](const Instruction* jump) { return taken.contains(jump->position); };
      if (std::ranges::none_of(source().breaks_to(instruction), stays)) return true;
    }
    return false;
  }

  std::optional<Bits> compute(const Instruction& loop, const Instruction& instruction) {
    std::array<Bits, 3> operands{};
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const std::optional<Bits> operand = value_of(loop, instruction.operands[i]);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    return evaluate(instruction.op, source().type(instruction.result()), source().type(instruction.operands[0]),
                    operands);
  }

  // A value from outside may have become a constant as an enclosing loop was unrolled.
  std::optional<Bits> value_of(const Instruction& loop, Value value) {
    const Position definition = source().info(value).definition;
    if (definition == kNowhere || definition < loop.position) return out().function().constant(map(value));
    return known_[value];
  }

  std::unordered_map<Value, std::optional<Bits>> known_;
  uint32_t growth_ = 0;
};

}  // namespace

void unroll_loops(Module& module, const Target& /*target*/) { rewrite_functions<Unroller>(module); }

}  // namespace lanewise
