// Expands control-flow instructions into steps. An ordinary JUMP gets no step: the hardware takes it only when no lane
// is on, and its pops only stand in for the pops that it skips.

#include "frontend/latte/linear.h"

#include <algorithm>

#include "ir/limits.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

using Kind = Step::Kind;
using enum Opcode;

// Lists the steps that a control-flow instruction stands for: first its pops, then `before_clause`, then the ALU groups
// of its clause, and then `after_clause`.
struct Expansion {
  Opcode opcode;
  bool pops = false;  // as many times as its POP_CNT says
  std::vector<Kind> before_clause;
  std::vector<Kind> after_clause;
};

const std::vector<Expansion> kExpansions = {
    {.opcode = alu},
    {.opcode = alu_push_before, .before_clause = {Kind::push}},
    {.opcode = alu_pop_after, .after_clause = {Kind::pop}},
    {.opcode = alu_pop2_after, .after_clause = {Kind::pop, Kind::pop}},
    {.opcode = alu_else_after, .after_clause = {Kind::else_}},
    {.opcode = alu_break, .after_clause = {Kind::break_}},
    {.opcode = alu_continue, .after_clause = {Kind::continue_}},
    {.opcode = push, .before_clause = {Kind::push, Kind::test}},
    {.opcode = push_else, .before_clause = {Kind::push, Kind::test, Kind::else_}},
    {.opcode = else_, .before_clause = {Kind::else_}},
    {.opcode = pop, .pops = true},
    {.opcode = pop_jump, .pops = true},
    {.opcode = pop_push, .pops = true, .before_clause = {Kind::push, Kind::test}},
    {.opcode = pop_push_else, .pops = true, .before_clause = {Kind::push, Kind::test, Kind::else_}},
    {.opcode = loop_start, .before_clause = {Kind::loop}},
    {.opcode = loop_start_dx10, .before_clause = {Kind::loop}},
    {.opcode = loop_start_no_al, .before_clause = {Kind::loop}},
    {.opcode = loop_end, .before_clause = {Kind::end_loop}},
    {.opcode = nop},
    {.opcode = wait_ack},
    {.opcode = end_program},
};

std::vector<std::span<const Alu>> operations_of(const Group& group) {
  std::vector<std::span<const Alu>> operations;
  for (std::span rest = std::span(group.slots); !rest.empty(); rest = rest.subspan(operations.back().size())) {
    const Alu& first = rest.front();
    const bool reduces = info(first.opcode).slots == Slots::reduction;
    if (reduces && std::ranges::count(group.slots, first.opcode, &Alu::opcode) != kChannels)
      fail("byte {}: {} must fill slots x, y, z and w of its group", first.offset, name_of(first.opcode));
    operations.push_back(rest.first(reduces ? kChannels : 1));
  }
  return operations;
}

class Linearizer {
 public:
  std::vector<Step> run(std::span<const ControlFlow> routine) {
    for (const ControlFlow& it : routine) expand(it);
    if (!open_.empty()) {
      fail("byte {}: the stack does not balance: the {} at byte {} is still open at the end", routine.back().offset,
           name_of(open_.back()->opcode), open_.back()->offset);
    }
    return std::move(steps_);
  }

 private:
  static bool is_loop(const ControlFlow* it) {
    return it->opcode == loop_start || it->opcode == loop_start_dx10 || it->opcode == loop_start_no_al;
  }

  void expand(const ControlFlow& it) {
    const auto expansion = std::ranges::find(kExpansions, it.opcode, &Expansion::opcode);
    if (expansion != kExpansions.end()) {
      for (uint32_t i = 0; expansion->pops && i < it.pops; ++i) add(Kind::pop, it);
      for (const Kind kind : expansion->before_clause) add(kind, it);
      add_groups(it);
      for (const Kind kind : expansion->after_clause) add(kind, it);
    } else if (!it.fetches.empty()) {
      for (const Fetch& fetch : it.fetches)
        steps_.push_back(
            {.kind = Kind::fetch, .origin = &it, .depth = depth(), .number = fetch.number, .fetch = &fetch});
    } else if (it.opcode != jump || it.condition != ControlFlow::Condition::active) {
      add(info(it.opcode).family == Family::transfer ? Kind::transfer : Kind::control, it);
    }
  }

  void add_groups(const ControlFlow& clause) {
    bool masks = false;
    for (const Group& group : clause.groups) {
      steps_.push_back({Kind::group, &clause, depth(), operations_of(group), group.number});
      masks |= std::ranges::any_of(group.slots, &Alu::updates_mask);
    }
    if (masks && clause.opcode != alu_break && clause.opcode != alu_continue) steps_.back().masks = true;
  }

  uint32_t depth() const { return static_cast<uint32_t>(open_.size()); }

  void check(Kind kind, const ControlFlow& it) const {
    const auto unbalanced = [&](std::string_view cause) {
      fail("byte {}: the stack does not balance: {} {}", it.offset, name_of(it.opcode), cause);
    };
    const bool has_push = !open_.empty() && !is_loop(open_.back());
    const bool leaves =
        kind == Kind::break_ || kind == Kind::continue_ || it.opcode == loop_break || it.opcode == loop_continue;
    if ((kind == Kind::pop || kind == Kind::else_) && !has_push) unbalanced("has no push to match");
    if ((leaves || kind == Kind::end_loop) && std::ranges::none_of(open_, is_loop)) unbalanced("is outside any loop");
    if (kind == Kind::end_loop && has_push)
      unbalanced(fmt::format("comes before the push at byte {} is popped", open_.back()->offset));
    if (depth() > kMaxNesting)
      fail("byte {}: pushes and loops nest deeper than the limit of {}", it.offset, kMaxNesting);
  }

  void add(Kind kind, const ControlFlow& it) {
    if (kind == Kind::test && it.condition == ControlFlow::Condition::active) return;
    check(kind, it);
    if (kind == Kind::pop || kind == Kind::end_loop) open_.pop_back();
    steps_.push_back({kind, &it, depth() - (kind == Kind::else_ ? 1 : 0)});
    if (kind == Kind::push || kind == Kind::loop) open_.push_back(&it);
  }

  std::vector<Step> steps_;
  std::vector<const ControlFlow*> open_;
};

}  // namespace

Linear linearize(const Program& program) {
  Linear linear;
  for (const auto& [start, routine] : program.routines) linear.routines[start] = Linearizer().run(routine);
  return linear;
}

}  // namespace lanewise::latte
