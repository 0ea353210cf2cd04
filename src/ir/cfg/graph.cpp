#include "ir/cfg/graph.h"

#include <algorithm>
#include <unordered_set>

namespace lanewise::cfg {

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    Block*& later = a->order > b->order ? a : b;
    later = later->dominator;
  }
  return a;
}

// The search visits a header's merge block and continue target before its successors. In the reversed order, they
// therefore come after the body of the selection or loop.
std::vector<Block*> reverse_post_order(Block& root, const std::function<bool(const Block&)>& is_included) {
  // Holds an entry of the depth-first search's stack.
  struct Visit {
    Block* block;
    bool is_finished;  // its successors have been visited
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

void follow_declared_structure(Graph& graph) {
  for (Block* block : reverse_post_order(graph.front(), [](const Block&) { return true; })) {
    if (block->forward_edges > 1 && !block->is_declared) block->dominator->joins.push_back(block);
    const auto declare = [&](Block* declared) {
      if (declared == nullptr || declared->order <= block->order || declared->is_declared) return;
      declared->is_declared = true;
      declared->dominator = block;
    };
    declare(block->merge);
    declare(block->continue_target);
    for (Block* successor : block->successors) {
      if (block->terminator == Terminator::switch_) declare(successor);
      if (successor->order <= block->order || successor->is_declared) continue;
      const bool is_first = successor->forward_edges++ == 0;
      successor->dominator = is_first ? block : common_dominator(successor->dominator, block);
    }
  }
}

}  // namespace lanewise::cfg
