// Before: regions are nested as a front end left them.
// After: the same lanes run the same instructions together, with less nesting:
//   - a block starts at its first break, and becomes an `if` where that is enough;
//   - if only one arm of an `if` reaches its end, that arm's code follows the `if` instead;
//   - a loop that never repeats is a block, and no `if` tests a negation;
//   - results and parameters that can have only one value are unused.

#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

class RegionSimplifier final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::if_) {
      visit_if(instruction);
    } else if (instruction.op == Op::loop && source().terminator(instruction.body()).op == Op::continue_) {
      visit_loop(instruction);
    } else if (has(instruction.op, Property::construct)) {
      bind_all(instruction.parameters, map_all(instruction.operands));
      visit_as_block(instruction, instruction.body());
    } else {
      copy(instruction);
    }
  }

 private:
  // Describes an `if` as this pass will emit it.
  struct Branch {
    Value condition;
    std::array<Region, 2> arms;
  };

  Branch without_negation(const Instruction& branch) {
    const Function& built = out().function();
    const Value condition = map(branch.operands[0]);
    const Instruction* flip = built.producer(condition, Op::ixor);
    if (flip != nullptr && built.constant(flip->operands[1]) == 1) {
      return {flip->operands[0], {branch.else_body(), branch.body()}};
    }
    return {condition, {branch.body(), branch.else_body()}};
  }

  // Returns the arm through which every lane that reaches the end of the `if` must come. There is one if the only break
  // to the `if` is the last instruction of an arm. The other arm then always jumps further out, or ends its lanes.
  std::optional<size_t> only_staying_arm(const Instruction& construct, const Branch& branch) const {
    const Position last = construct.previous_break;
    if (last == kNowhere || source()[last].previous_break != kNowhere) return std::nullopt;
    for (size_t arm = 0; arm < 2; ++arm) {
      if (branch.arms[arm].end == last + 1) return arm;
    }
    return std::nullopt;
  }

  void fill_arms(const std::invocable<size_t> auto& fill) {
    fill(0);
    out().begin_else();
    fill(1);
  }

  void visit_if(const Instruction& construct) {
    const Branch branch = without_negation(construct);
    if (const std::optional<Bits> known = out().function().constant(branch.condition)) {
      visit_as_block(construct, branch.arms[*known != 0 ? 0 : 1]);
    } else if (const std::optional<size_t> staying = only_staying_arm(construct, branch)) {
      out().begin_if(branch.condition);
      fill_arms([&](size_t arm) { arm == *staying ? out().emit_yield() : visit_region(branch.arms[arm]); });
      out().end();
      splice(construct, branch.arms[*staying]);
    } else {
      open_like(construct, {&branch.condition, 1}, source().types(construct.results));
      fill_arms([&](size_t arm) { visit_region(branch.arms[arm]); });
      close(construct);
    }
  }

  void visit_loop(const Instruction& loop) {
    const std::vector<Value> initial = map_all(loop.operands);
    const ValueRange parameters = open_like(loop, initial, source().types(loop.results)).parameters;
    const std::span<const Value> next = source().terminator(loop.body()).operands;
    for (size_t i = 0; i < initial.size(); ++i) {
      const bool is_fixed = next[i] == loop.parameters[i] || next[i] == loop.operands[i];
      bind(loop.parameters[i], is_fixed ? initial[i] : parameters[i]);
    }
    visit_region(loop.body());
    close(loop);
  }

  void visit_as_block(const Instruction& construct, Region region) {
    const std::vector<const Instruction*> breaks = source().breaks_to(construct);
    const auto first = std::ranges::find_if(breaks, [&](const auto* jump) { return region.contains(jump->position); });
    if (first == breaks.end() || (*first)->position + 1 == region.end) {
      splice(construct, region);
      return;
    }
    const Instruction* holder = *first;
    while (holder->parent != construct.position) holder = &source()[holder->parent];
    visit_region({region.begin, holder->position});
    if (!out().is_reachable() || try_as_if(construct, *holder, region.end)) return;
    redirect(construct, out().begin_block(source().types(construct.results)));
    visit_region({holder->position, region.end});
    close(construct);
  }

  // Rewrites `block { if c { A; break } else { B; yield }; C }` as `if c { A } else { B; C }`.
  bool try_as_if(const Instruction& block, const Instruction& first, Position end) {
    if (first.op != Op::if_) return false;
    const Branch branch = without_negation(first);
    const std::optional<size_t> staying = only_staying_arm(first, branch);
    if (!staying) return false;
    redirect(block, out().begin_if(branch.condition, source().types(block.results)));
    fill_arms([&](size_t arm) {
      if (arm != *staying) {
        visit_region(branch.arms[arm]);
        return;
      }
      splice(first, branch.arms[arm]);
      visit_region({first.end, end});
    });
    close(block);
    return true;
  }

  void close(const Instruction& construct) {
    const Instruction& built = out().innermost();
    bind_all(construct.results, out().end());
    const std::vector<const Instruction*> breaks = out().function().breaks_to(built);
    if (breaks.empty()) return;
    for (size_t i = 0; i < construct.results.size(); ++i) {
      const Value value = breaks[0]->operands[i];
      const Position definition = out().function().info(value).definition;
      const auto agrees = [&](const Instruction* jump) { return jump->operands[i] == value; };
      if ((definition == kNowhere || definition < built.position) && std::ranges::all_of(breaks, agrees)) {
        bind(construct.results[i], value);
      }
    }
  }
};

}  // namespace

void simplify_regions(Module& module, const Target& /*target*/) { rewrite_functions<RegionSimplifier>(module); }

}  // namespace lanewise
