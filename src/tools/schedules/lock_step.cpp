// Before: all the lanes of a subgroup finish one instruction before any of them starts the next.
// After: between two barriers or subgroup operations, the lanes take turns, so that some finish before others begin.
//
//   code  ->  for turn in 0, 1, ... { if turn is this lane's { code; break } }
//
// This is done only to code in which lanes might pass values to each other: code that both writes and reads the same
// shared variable, or that does so with atomics or volatile accesses.

#include <map>

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "tools/schedules/schedule.h"

namespace lanewise::schedules {
namespace {

constexpr unsigned kTurnBits = 2;
constexpr uint32_t kGoldenRatio = 0x9e37'79b9;

bool may_pass_values(const Instruction& it) {
  if (!has(it.op, Property::access | Property::image) || it.attributes.is_trusted) return false;
  if (it.attributes.space == Space::private_) return false;
  return it.attributes.space == Space::shared || it.attributes.space == Space::generic ||
         has(it.op, Property::atomic) || it.attributes.is_volatile;
}

// Finds the stretches of code that the lanes will run in turns. Each is a run of neighbours in one region.
class StretchFinder {
 public:
  explicit StretchFinder(const Function& function) : function_(function) { search(function.root().body()); }

  // This maps the start of each stretch to its end.
  std::map<Position, Position> stretches;

 private:
  // Describes the accesses to one variable, or to all other memory, since the last barrier or subgroup operation.
  struct Traffic {
    Region extent;
    uint32_t accesses = 0;
    bool reads = false;
    bool writes = false;
  };
  using TrafficByVariable = std::map<std::optional<uint32_t>, Traffic>;

  void search(Region region) {
    TrafficByVariable traffic;
    for (const Instruction& child : function_.children(region)) {
      const auto all = function_.all_in({child.position, child.end});
      const bool joins_lanes =
          std::ranges::any_of(all, [](const Instruction& it) { return has(it.op, Property::convergent); });
      if (joins_lanes || has(child.op, Property::terminator)) {
        add_stretch(std::exchange(traffic, {}));
        search(child.body());
        search(child.else_body());
        continue;
      }
      for (const Instruction& it : all) {
        if (!may_pass_values(it)) continue;
        Traffic& own = traffic[function_.variable(it.base())];
        own.extent = {own.accesses++ == 0 ? child.position : own.extent.begin, child.end};
        own.reads |= has(it.op, Property::reads);
        own.writes |= has(it.op, Property::writes);
      }
    }
  }

  void add_stretch(const TrafficByVariable& traffic) {
    Region whole{kNowhere, 0};
    for (const auto& [variable, own] : traffic) {
      if (own.accesses < 2 || !own.reads || !own.writes) continue;
      whole = {std::min(whole.begin, own.extent.begin), std::max(whole.end, own.extent.end)};
    }
    if (whole.end != 0) stretches.emplace(whole.begin, whole.end);
  }

  const Function& function_;
};

class TurnTaker final : public Rewriter {
 public:
  TurnTaker(const Function& source, const Schedule& schedule)
      : Rewriter(source), schedule_(schedule), stretches_(StretchFinder(source).stretches) {}

 protected:
  void visit(const Instruction& it) override {
    if (it.position < copied_until_) return;
    if (const auto stretch = stretches_.extract(it.position)) {
      take_turns({it.position, stretch.mapped()});
    } else {
      copy(it);
    }
  }

 private:
  // The turn is a hash of the lane, so that lanes at any distance are likely to differ. The first variation gives lane
  // 0 the last turn, because the others often read what that lane writes.
  Expr own_turn() {
    const bool is_first = schedule_.variation() == 0;
    const Expr lane(out(), out().emit(Op::lane_id));
    const Expr product = lane * (is_first ? kGoldenRatio : schedule_.random(0) | 1);
    return ~(product + (is_first ? 0 : schedule_.random(1))) >> (32 - kTurnBits);
  }

  void take_turns(Region stretch) {
    const Expr own = own_turn();
    const Instruction& loop = out().begin_loop(std::array{out().i32(0)}, {}, {.unrolling = Unrolling::unwanted});
    const Expr turn(out(), loop.parameters[0]);
    out().begin_if(equal(turn, own));
    visit_region(stretch);
    if (out().is_reachable()) out().emit_break(loop);
    out().end();
    out().emit_continue(std::array<Value, 1>{turn + 1});
    out().end();
    copied_until_ = stretch.end;
  }

  const Schedule& schedule_;
  std::map<Position, Position> stretches_;
  Position copied_until_ = 0;
};

}  // namespace

bool can_break_lock_step(const Module& module) {
  return module.interface.invocations() > 1 && !StretchFinder(module.entry()).stretches.empty();
}

void break_lock_step(Module& module, const Schedule& schedule) {
  module.functions.back() = TurnTaker(module.entry(), schedule).run();
  repair_scopes(module, {});
}

}  // namespace lanewise::schedules
