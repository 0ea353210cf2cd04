// Every branch either continues the current region, or is a break to a construct that ends just before its target.
//
//   selection   if c { ... } else { ... }  merge
//   loop        loop { block { block { header ... }  continue target ... }  continue }  merge
//   switch      block { if case1 { ... }  if case2 or fell through { ... } ... }  merge
//
// A kernel has no merge blocks. There, a block where paths meet follows a `block` that starts in its dominator, and the
// blocks that a loop leaves to follow that loop (Ramsey, "Beyond Relooper", 2022).
//
// A phi is a local variable, which each predecessor sets.

#include "spirv/read/control_flow/structurizer.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "spirv/read/control_flow/flow_graph.h"
#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

class Structurizer {
 public:
  Structurizer(Translator& translator, std::span<const Words> instructions)
      : translator_(translator), out_(translator.out), graph_(translator.context, instructions) {
    for (const Block& block : graph_.blocks()) {
      for (const Words& words : block.body) {
        if (words.op == OpPhi) declare_phi(words);
      }
      if (block.entry_number && !entry_number_) entry_number_ = add_local(translator_, number_);
    }
  }

  void run() { emit_from(&graph_.entry()); }

 private:
  struct PhiInput {
    const Words* phi;
    Id value;
  };

  // A case is one target of a switch.
  struct Case {
    const Block* block;
    bool is_default = false;
    std::vector<Bits> literals;  // those that select it; for the default, those that do not
  };

  // Lanes fall through to a later case by setting its flag and breaking out of the current case.
  struct FallThrough {
    Pointer flag;
    const Instruction* const* current_case;
  };

  void focus_on(const Words& words) {
    translator_.context.current = &words;
    out_.set_location({out_.location().file, out_.location().line, words.offset});
  }

  void declare_phi(const Words& phi) {
    focus_on(phi);
    phis_.emplace(&phi, add_local(translator_, translator_.result_type(phi)));
    for (size_t i = 2; i < phi.size(); i += 2) phi_inputs_[phi[i + 1]].push_back({&phi, phi[i]});
  }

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

  // Branches to `target`, and returns it if it belongs to the current region.
  const Block* branch_to(const Block& target) {
    if (const auto exit = exits_.find(&target); exit != exits_.end()) {
      out_.emit_break(*exit->second);
    } else if (const auto later = cases_.find(&target); later != cases_.end()) {
      store(translator_, later->second.flag, {translator_.boolean(true)});
      out_.emit_break(**later->second.current_case);
    } else {
      return &target;
    }
    return nullptr;
  }

  bool is_exit(const Block& target) const { return exits_.contains(&target) || cases_.contains(&target); }

  // Fills `construct`, with branches to `follower` leaving it; then goes on to that block.
  const Block* fill(const Instruction& construct, const Block& follower, const std::invocable auto& contents) {
    const bool is_new = exits_.emplace(&follower, &construct).second;
    contents();
    if (is_new) exits_.erase(&follower);
    out_.end();
    return out_.is_reachable() ? branch_to(follower) : nullptr;
  }

  const Instruction& begin_loop(const Block& header) {
    const Words* declaration = header.merge_instruction;
    const uint32_t control = declaration != nullptr && declaration->op == OpLoopMerge ? (*declaration)[2] : 0;
    Attributes attributes;
    if ((control & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0) attributes.unrolling = Unrolling::wanted;
    if ((control & static_cast<uint32_t>(spv::LoopControlMask::DontUnroll)) != 0) {
      attributes.unrolling = Unrolling::unwanted;
    }
    return out_.begin_loop({}, {}, attributes);
  }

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

  const Block* emit_loop(const Block& header) {
    return fill(begin_loop(header), *header.merge, [&] {
      const auto iteration = [&] {
        const auto body = [&] { emit_from(emit_block(header, nullptr)); };
        emit_from(fill(out_.begin_block(), *header.continue_target, body));
      };
      if (fill(out_.begin_block(), header, iteration) != nullptr) out_.emit_continue();
    });
  }

  // Returns the block that follows this one in the current region, if any.
  const Block* emit_block(const Block& block, const Block* merge) {
    for (const Words& words : block.body) {
      focus_on(words);
      if (words.op == OpPhi) {
        translator_.define(words, load(translator_, phis_.at(&words)));
      } else {
        translator_.translate(words);
      }
    }
    for (const auto& [phi, value] : phi_inputs_[block.label]) {
      focus_on(*phi);
      store(translator_, phis_.at(phi), translator_.operand(value));
    }
    if (block.terminator != nullptr) focus_on(*block.terminator);
    if (merge == nullptr) return emit_joined(block, block.joins);
    if (block.terminator->op == OpBranchConditional && block.joins.empty()) {
      return fill(out_.begin_if(condition_of(block)), *merge, [&] { emit_arms(block); });
    }
    return fill(out_.begin_block(), *merge, [&] { emit_from(emit_joined(block, block.joins)); });
  }

  // Emits the terminator inside one nested `block` for each undeclared join.
  const Block* emit_joined(const Block& block, std::span<Block* const> joins) {
    if (joins.empty()) return emit_terminator(block);
    return fill(out_.begin_block(), *joins.back(),
                [&] { emit_from(emit_joined(block, joins.first(joins.size() - 1))); });
  }

  Expr condition_of(const Block& block) {
    if (block.entry_number && entry_number_) return equal(load(translator_, *entry_number_)[0], *block.entry_number);
    return translator_.scalar((*block.terminator)[0]);
  }

  void emit_arms(const Block& block) {
    emit_from(branch_to(*block.successors[0]));
    out_.begin_else();
    emit_from(branch_to(*block.successors[1]));
  }

  const Block* emit_terminator(const Block& block) {
    if (block.entry_number && entry_number_) {
      if (block.successors.size() == 2) return emit_conditional(block);
      store(translator_, *entry_number_, {translator_.i32(*block.entry_number)});
      return branch_to(*block.successors[0]);
    }
    const Words& words = *block.terminator;
    switch (words.op) {
      case OpBranch: return branch_to(*block.successors[0]);
      case OpBranchConditional: return emit_conditional(block);
      case OpSwitch: emit_switch(block); break;
      case OpReturn: out_.emit_break(out_.function().root()); break;
      case OpReturnValue: {
        const Leaves leaves = translator_.operand(words[0]);
        out_.emit_break(out_.function().root(), std::vector<Value>(leaves.begin(), leaves.end()));
        break;
      }
      case OpUnreachable: out_.emit_unreachable(); break;
      default:
        if (translator_.context.shader.module.interface.stage != Stage::fragment)
          fail("only a fragment shader can discard");
        out_.append(Op::demote, {}, {});
        out_.emit_unreachable();
    }
    return nullptr;
  }

  // Emits a conditional branch that has no merge block. Both sides end by breaking, so only the smaller one need be
  // nested.
  const Block* emit_conditional(const Block& block) {
    const auto weight = [&](const Block* side) { return is_exit(*side) ? 0 : 1 + side->weight; };
    const bool nests_true = weight(block.successors[0]) <= weight(block.successors[1]);
    out_.begin_if(nests_true ? condition_of(block) : ~condition_of(block));
    emit_from(branch_to(*block.successors[nests_true ? 0 : 1]));
    out_.end();
    return branch_to(*block.successors[nests_true ? 1 : 0]);
  }

  // The cases are keyed by block order, in which a case that falls through comes before its target.
  std::map<uint32_t, Case> cases_of(const Block& block) {
    const Words& words = *block.terminator;
    const bool is_wide = condition_of(block).type() == Type::i64;
    const Block* fallback = block.successors[0];
    std::map<uint32_t, Case> cases = {{fallback->order, {fallback, true}}};
    for (size_t i = 1; i < block.successors.size(); ++i) {
      const Block* target = block.successors[i];
      if (target == fallback) continue;
      const size_t at = 2 + ((i - 1) * (is_wide ? 3 : 2));
      const Bits literal = words[at] | (is_wide ? Bits{words[at + 1]} << 32 : 0);
      cases.try_emplace(target->order, Case{target}).first->second.literals.push_back(literal);
      cases.at(fallback->order).literals.push_back(literal);
    }
    return cases;
  }

  Expr is_selected(const Case& target, Expr selector) {
    Expr matches = translator_.boolean(false);
    for (const Bits literal : target.literals) matches = matches | equal(selector, selector.bits(literal));
    return target.is_default ? ~matches : matches;
  }

  void emit_switch(const Block& block) {
    const std::map<uint32_t, Case> cases = cases_of(block);
    const Instruction* current_case = nullptr;
    for (const auto& [order, target] : cases) {
      if (is_exit(*target.block)) continue;
      const Pointer flag = add_local(translator_, boolean_);
      store(translator_, flag, {translator_.boolean(false)});
      cases_.emplace(target.block, FallThrough{flag, &current_case});
    }
    size_t remaining = cases.size();
    for (const auto& [order, target] : cases) {
      Expr is_entered = is_selected(target, condition_of(block));
      const auto own = cases_.find(target.block);
      if (own != cases_.end() && own->second.current_case == &current_case) {
        is_entered = is_entered | load(translator_, own->second.flag)[0];
        cases_.erase(own);
      }
      // The last case needs no test, because every lane that is left belongs there.
      const bool is_last = --remaining == 0;
      if (!is_last) current_case = &out_.begin_if(is_entered);
      emit_from(branch_to(*target.block));
      if (!is_last) out_.end();
    }
  }

  Translator& translator_;
  Builder& out_;
  FlowGraph graph_;
  const SpvType& boolean_ = scalar_type(Type::i1);
  const SpvType& number_ = scalar_type(Type::i32);
  std::optional<Pointer> entry_number_;
  std::unordered_map<const Words*, Pointer> phis_;
  std::unordered_map<Id, std::vector<PhiInput>> phi_inputs_;  // by predecessor
  std::unordered_map<const Block*, const Instruction*> exits_;
  std::unordered_map<const Block*, FallThrough> cases_;
  std::unordered_set<const Block*> emitted_;
};

}  // namespace

void translate_blocks(Translator& translator, std::span<const Words> instructions) {
  Structurizer(translator, instructions).run();
}

}  // namespace lanewise::spirv
