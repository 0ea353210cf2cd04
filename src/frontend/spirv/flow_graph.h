#pragma once

#include <deque>
#include <unordered_map>

#include "frontend/spirv/context.h"

namespace lanewise::spirv {

struct Block {
  Id label = 0;
  std::span<const Words> body;  // without the label, the merge instruction and the terminator
  const Words* terminator = nullptr;
  const Words* merge_instruction = nullptr;

  Block* merge = nullptr;
  Block* continue_target = nullptr;
  std::vector<Block*> successors;  // in the order of the terminator's operands

  // The rest is set for reachable blocks only.
  uint32_t order = 0;  // from 1; a block follows all that branch forwards to it
  Block* dominator = nullptr;
  uint32_t forward_edges = 0;
  bool is_declared = false;  // as a merge block, a continue target or a case
  // The blocks that this one dominates directly and where paths meet, although no instruction says so. In order.
  std::vector<Block*> joins;
};

// The blocks of one function.
class FlowGraph {
 public:
  FlowGraph(Context& context, std::span<const Words> instructions);

  const Block& entry() const { return blocks_.front(); }
  const std::deque<Block>& blocks() const { return blocks_; }

 private:
  void split(std::span<const Words> instructions);
  void connect(Block& block);
  std::vector<Block*> sort();
  static void find_joins(std::span<Block* const> order);
  Block* labelled(Id label) const;

  Context& context_;
  std::deque<Block> blocks_;
  std::unordered_map<Id, Block*> by_label_;
  std::unordered_map<Id, Id> types_;  // of values; a switch's literals are as wide as its selector
};

}  // namespace lanewise::spirv
