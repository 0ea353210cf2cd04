#include "spirv/read/control_flow/flow_graph.h"

#include <algorithm>
#include <unordered_set>

namespace lanewise::spirv {
namespace {

using enum spv::Op;

bool ends_block(spv::Op op) {
  constexpr std::array kTerminators = {OpBranch,      OpBranchConditional, OpSwitch, OpReturn,
                                       OpReturnValue, OpUnreachable,       OpKill,   OpTerminateInvocation};
  return std::ranges::find(kTerminators, op) != kTerminators.end();
}

}  // namespace

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    Block*& later = a->order > b->order ? a : b;
    later = later->dominator;
  }
  return a;
}

FlowGraph::FlowGraph(Context& context, std::span<const Words> instructions) : context_(context) {
  split(instructions);
  for (Block& block : blocks_) connect(block);
  if (context.is_kernel) {
    recover_structure(blocks_);
  } else {
    find_joins(reverse_post_order(blocks_.front(), [](const Block&) { return true; }));
  }
}

void FlowGraph::split(std::span<const Words> instructions) {
  Block* open = nullptr;
  for (const Words& words : instructions) {
    context_.current = &words;
    if (has_typed_result(words.op)) types_[words.result()] = words.result_type();
    if (words.op == OpLabel) {
      if (open != nullptr) fail("the block before it has no terminator");
      open = &blocks_.emplace_back(Block{.label = words[0], .body = {&words + 1, 0}, .position = words.offset});
      if (!by_label_.emplace(words[0], open).second) fail("id {} is defined twice", words[0]);
    } else if (open == nullptr) {
      const bool may_be_outside =
          words.op == OpFunctionParameter || words.op == OpLine || words.op == OpNoLine || words.op == OpExtInst;
      if (!may_be_outside) fail("it is outside any block");
    } else if (ends_block(words.op)) {
      std::exchange(open, nullptr)->terminator = &words;
    } else if (words.op == OpSelectionMerge || words.op == OpLoopMerge) {
      open->merge_instruction = &words;
    } else if (open->merge_instruction == nullptr) {
      open->body = {open->body.data(), &words + 1};
    }
  }
  if (open != nullptr || blocks_.empty()) fail("the function does not end with a complete block");
}

Block* FlowGraph::labelled(Id label) const {
  const auto found = by_label_.find(label);
  if (found == by_label_.end()) fail("id {} is not a block of this function", label);
  return found->second;
}

void FlowGraph::connect(Block& block) {
  if (const Words* declaration = block.merge_instruction) {
    context_.current = declaration;
    const bool is_loop = declaration->op == OpLoopMerge;
    if (context_.is_kernel) {
      block.declared_exit = is_loop ? labelled((*declaration)[0]) : nullptr;
    } else {
      block.merge = labelled((*declaration)[0]);
      block.continue_target = is_loop ? labelled((*declaration)[1]) : nullptr;
    }
  }
  const Words& branch = *block.terminator;
  context_.current = &branch;
  if (branch.op == OpBranch) block.successors = {labelled(branch[0])};
  if (branch.op == OpBranchConditional) block.successors = {labelled(branch[1]), labelled(branch[2])};
  if (branch.op != OpSwitch) return;
  const auto local = types_.find(branch[0]);
  const SpvType& selector =
      local != types_.end() ? context_.type(local->second) : *context_.get<Constant>(branch[0]).type;
  const size_t step = selector.scalar.type == Type::i64 ? 3 : 2;
  if (branch.from(2).size() % step != 0) fail("a case has no target");
  for (size_t i = 1; i < branch.size(); i += step) block.successors.push_back(labelled(branch[i]));
}

// Merge blocks and continue targets are searched first, so they come after their constructs.
std::vector<Block*> reverse_post_order(Block& root, const std::function<bool(const Block&)>& is_included) {
  struct Visit {
    Block* block;
    bool is_finished;
  };
  std::vector<Block*> order;
  std::unordered_set<Block*> seen;
  std::vector<Visit> stack = {{&root, false}};
  while (!stack.empty()) {
    const auto [block, is_finished] = stack.back();
    stack.pop_back();
    if (is_finished) order.push_back(block);
    if (block == nullptr || !is_included(*block) || !seen.insert(block).second) continue;
    stack.push_back({block, true});
    for (Block* successor : block->successors) stack.push_back({successor, false});
    stack.push_back({block->continue_target, false});
    stack.push_back({block->merge, false});
  }
  std::ranges::reverse(order);
  for (uint32_t i = 0; i < order.size(); ++i) order[i]->order = i + 1;
  return order;
}

void FlowGraph::find_joins(std::span<Block* const> order) {
  for (Block* block : order) {
    if (block->forward_edges > 1 && !block->is_declared) block->dominator->joins.push_back(block);
    const auto declare = [&](Block* declared) {
      if (declared == nullptr || declared->order <= block->order || declared->is_declared) return;
      declared->is_declared = true;
      declared->dominator = block;
    };
    declare(block->merge);
    declare(block->continue_target);
    for (Block* successor : block->successors) {
      if (block->terminator->op == OpSwitch) declare(successor);
      if (successor->order <= block->order || successor->is_declared) continue;
      const bool is_first = successor->forward_edges++ == 0;
      successor->dominator = is_first ? block : common_dominator(successor->dominator, block);
    }
  }
}

}  // namespace lanewise::spirv
