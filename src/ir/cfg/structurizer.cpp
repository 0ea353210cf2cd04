// The structuriser emits each block once, and copies none.
//
// Every branch either continues the current region, or is a break to a construct that ends just before its target.
//
//   selection   if c { ... } else { ... }  merge
//   loop        loop { block { block { header ... }  continue target ... }  continue }  merge
//   switch      block { if case1 { ... }  if case2 or fell through { ... } ... }  merge
//
// A graph without merge blocks is handled as in Ramsey, "Beyond Relooper", 2022. A basic block where paths meet is
// emitted right after a `block` construct that opens in its dominator, so that each path reaches it by a break. The
// targets of a loop's exits are emitted after that loop.

#include "ir/cfg/structurizer.h"

#include <map>
#include <unordered_set>

#include "ir/expression.h"
#include "support/error.h"

namespace lanewise::cfg {
namespace {

class Structurizer {
 public:
  Structurizer(BlockEmitter& emitter, Module& module, Builder& out) : emitter_(emitter), module_(module), out_(out) {}

  // Emits blocks from this one on, until every path has left the current region.
  void emit_from(const Block* block) {
    while (block != nullptr) {
      if (!emitted_.insert(block).second)
        fail("control flow is not structured: block {} is entered again", block->label);
      if (block->is_loop_header()) {
        block = emit_found_loop(*block, block->exits);
      } else {
        block = block->continue_target != nullptr ? emit_loop(*block) : emit_block(*block, block->merge);
      }
    }
  }

 private:
  // A case is one target of a switch.
  struct Case {
    const Block* block;
    bool is_default = false;
    std::vector<Bits> literals;  // those that select it; for the default, those that do not
  };

  // Lanes fall through to a later case by setting its flag and breaking out of the current case.
  struct FallThrough {
    Value flag;
    const Instruction* const* current_case;
  };

  Value add_local(Type type) { return out_.address(module_.add_variable({.size = byte_size(type), .is_local = true})); }
  Expr load(Type type, Value variable) { return {out_, out_.load(type, variable, out_.i32(0), kPrivate)}; }
  void store(Value variable, Value value) { out_.store(variable, out_.i32(0), {&value, 1}, kPrivate); }

  // Returns the variable that says at which of its entries a lane goes into an irreducible loop.
  Value chosen_entry() {
    if (!chosen_entry_) chosen_entry_ = add_local(Type::i32);
    return *chosen_entry_;
  }

  // If `target` is reached by leaving a construct, emits that break and returns null. Otherwise emits nothing and
  // returns `target`, which the caller must emit next.
  const Block* branch_to(const Block& target) {
    if (const auto exit = exits_.find(&target); exit != exits_.end()) {
      out_.emit_break(*exit->second);
    } else if (const auto later = cases_.find(&target); later != cases_.end()) {
      store(later->second.flag, out_.boolean(true));
      out_.emit_break(**later->second.current_case);
    } else {
      return &target;
    }
    return nullptr;
  }

  bool is_exit(const Block& target) const { return exits_.contains(&target) || cases_.contains(&target); }

  // Calls `contents` to emit the inside of the open `construct`, in which a branch to `follower` becomes a break, and
  // then closes it. Returns the block to emit next, or null if there is none in the current region.
  const Block* fill(const Instruction& construct, const Block& follower, const std::invocable auto& contents) {
    const bool is_new = exits_.emplace(&follower, &construct).second;
    contents();
    if (is_new) exits_.erase(&follower);
    out_.end();
    return out_.is_reachable() ? branch_to(follower) : nullptr;
  }

  const Instruction& begin_loop(const Block& header) {
    if (!header.entry_number) emitter_.locate_loop(header.label);
    return out_.begin_loop({}, {}, {.unrolling = header.unrolling});
  }

  // Emits a loop that recover_structure() found, inside one `block` for each of its exits but the first.
  const Block* emit_found_loop(const Block& header, std::span<Block* const> exits) {
    if (exits.size() > 1) {
      return fill(out_.begin_block(), *exits.back(),
                  [&] { emit_from(emit_found_loop(header, exits.first(exits.size() - 1))); });
    }
    const auto repeat = [&] {
      if (fill(out_.begin_block(), header, [&] { emit_from(emit_block(header, nullptr)); }) != nullptr)
        out_.emit_continue();
    };
    const Instruction& loop = begin_loop(header);
    if (!exits.empty()) return fill(loop, *exits[0], repeat);
    repeat();
    out_.end();
    return nullptr;
  }

  // Emits a loop that declares its merge block and its continue target.
  const Block* emit_loop(const Block& header) {
    return fill(begin_loop(header), *header.merge, [&] {
      const auto iteration = [&] {
        const auto body = [&] { emit_from(emit_block(header, nullptr)); };
        emit_from(fill(out_.begin_block(), *header.continue_target, body));
      };
      if (fill(out_.begin_block(), header, iteration) != nullptr) out_.emit_continue();
    });
  }

  // Emits a block and its terminator. Returns the block to emit next, or null if there is none in the current region.
  const Block* emit_block(const Block& block, const Block* merge) {
    if (!block.entry_number) emitter_.emit_body(block.label);
    if (merge == nullptr) return emit_joined(block, block.joins);
    if (block.terminator == Terminator::branch && block.joins.empty()) {
      return fill(out_.begin_if(condition_of(block)), *merge, [&] { emit_arms(block); });
    }
    return fill(out_.begin_block(), *merge, [&] { emit_from(emit_joined(block, block.joins)); });
  }

  // Emits the terminator inside one `block` construct for each of `joins` (see Block::joins). Each join is emitted
  // right after its construct, so that a break reaches it.
  const Block* emit_joined(const Block& block, std::span<Block* const> joins) {
    if (joins.empty()) return emit_terminator(block);
    return fill(out_.begin_block(), *joins.back(),
                [&] { emit_from(emit_joined(block, joins.first(joins.size() - 1))); });
  }

  Expr condition_of(const Block& block) {
    if (block.entry_number) return equal(load(Type::i32, chosen_entry()), *block.entry_number);
    return {out_, emitter_.condition(block.label)};
  }

  void emit_arms(const Block& block) {
    emit_from(branch_to(*block.successors[0]));
    out_.begin_else();
    emit_from(branch_to(*block.successors[1]));
  }

  const Block* emit_terminator(const Block& block) {
    switch (block.terminator) {
      case Terminator::jump:
        if (block.entry_number) store(chosen_entry(), out_.i32(*block.entry_number));
        return branch_to(*block.successors[0]);
      case Terminator::branch: return emit_conditional(block);
      case Terminator::switch_: emit_switch(block); break;
      case Terminator::exit: emitter_.emit_exit(block.label); break;
    }
    return nullptr;
  }

  // Emits a conditional branch that has no merge block. Neither side runs on into the other, so the side with fewer
  // blocks goes inside an `if` and the other follows it. That keeps the nesting shallow.
  const Block* emit_conditional(const Block& block) {
    const auto weight = [&](const Block* side) { return is_exit(*side) ? 0 : 1 + side->weight; };
    const bool nests_true = weight(block.successors[0]) <= weight(block.successors[1]);
    out_.begin_if(nests_true ? condition_of(block) : ~condition_of(block));
    emit_from(branch_to(*block.successors[nests_true ? 0 : 1]));
    out_.end();
    return branch_to(*block.successors[nests_true ? 1 : 0]);
  }

  // Returns a switch's cases, sorted by Block::order, so that a case comes before the one that it falls through to.
  static std::map<uint32_t, Case> cases_of(const Block& block) {
    const Block* fallback = block.successors[0];
    std::map<uint32_t, Case> cases = {{fallback->order, {fallback, true}}};
    for (size_t i = 1; i < block.successors.size(); ++i) {
      const Block* target = block.successors[i];
      if (target == fallback) continue;
      const Bits literal = block.case_values[i - 1];
      cases.try_emplace(target->order, Case{target}).first->second.literals.push_back(literal);
      cases.at(fallback->order).literals.push_back(literal);
    }
    return cases;
  }

  Expr is_selected(const Case& target, Expr selector) {
    Expr matches(out_, out_.boolean(false));
    for (const Bits literal : target.literals) matches = matches | equal(selector, selector.bits(literal));
    return target.is_default ? ~matches : matches;
  }

  void emit_switch(const Block& block) {
    const std::map<uint32_t, Case> cases = cases_of(block);
    const Instruction* current_case = nullptr;
    for (const auto& [order, target] : cases) {
      if (is_exit(*target.block)) continue;
      const Value flag = add_local(Type::i1);
      store(flag, out_.boolean(false));
      cases_.emplace(target.block, FallThrough{flag, &current_case});
    }
    size_t remaining = cases.size();
    for (const auto& [order, target] : cases) {
      Expr is_entered = is_selected(target, condition_of(block));
      const auto own = cases_.find(target.block);
      if (own != cases_.end() && own->second.current_case == &current_case) {
        is_entered = is_entered | load(Type::i1, own->second.flag);
        cases_.erase(own);
      }
      // The last case needs no test, because every lane that is left belongs there.
      const bool is_last = --remaining == 0;
      if (!is_last) current_case = &out_.begin_if(is_entered);
      emit_from(branch_to(*target.block));
      if (!is_last) out_.end();
    }
  }

  BlockEmitter& emitter_;
  Module& module_;
  Builder& out_;
  std::optional<Value> chosen_entry_;
  std::unordered_map<const Block*, const Instruction*> exits_;
  std::unordered_map<const Block*, FallThrough> cases_;
  std::unordered_set<const Block*> emitted_;
};

}  // namespace

void structurize(const Graph& graph, BlockEmitter& emitter, Module& module, Builder& out) {
  Structurizer(emitter, module, out).emit_from(&graph.front());
}

}  // namespace lanewise::cfg
