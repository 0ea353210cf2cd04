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

  // A kernel declares no structure, so loops.cpp finds it.
  uint32_t position = 0;  // in the module
  const Block* declared_exit = nullptr;
  std::vector<Block*> predecessors;
  Block* loop = nullptr;        // the header of the innermost loop that holds it
  Block* outer_loop = nullptr;  // of a header
  std::vector<Block*> exits;    // of a header: the blocks that follow its loop, in order
  uint32_t weight = 0;          // how many blocks it dominates
  // Blocks are added to give a loop one entry. One with a single successor stores this number; one with two tests for
  // it.
  std::optional<uint32_t> entry_number;

  bool is_loop_header() const { return loop == this; }
};

// From `root`, through the blocks for which `is_included` holds. A block follows all that branch forwards to it.
std::vector<Block*> reverse_post_order(Block& root, const std::function<bool(const Block&)>& is_included);
Block* common_dominator(Block* a, Block* b);
// For a kernel's function. It may add blocks.
void recover_structure(std::deque<Block>& blocks);

// The blocks of one function.
class FlowGraph {
 public:
  FlowGraph(Context& context, std::span<const Words> instructions);

  const Block& entry() const { return blocks_.front(); }
  const std::deque<Block>& blocks() const { return blocks_; }

 private:
  void split(std::span<const Words> instructions);
  void connect(Block& block);
  static void find_joins(std::span<Block* const> order);
  Block* labelled(Id label) const;

  Context& context_;
  std::deque<Block> blocks_;
  std::unordered_map<Id, Block*> by_label_;
  std::unordered_map<Id, Id> types_;  // of values; a switch's literals are as wide as its selector
};

}  // namespace lanewise::spirv
