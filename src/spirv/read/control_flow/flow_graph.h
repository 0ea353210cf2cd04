// Describes the control-flow graph of a SPIR-V function, from which the structuriser builds the IR's nested regions.
#pragma once

#include <deque>
#include <unordered_map>

#include "spirv/read/context.h"

namespace lanewise::spirv {

struct Block {
  Id label = 0;
  std::span<const Words> body;  // without the label, the merge instruction and the terminator
  const Words* terminator = nullptr;
  const Words* merge_instruction = nullptr;

  Block* merge = nullptr;
  Block* continue_target = nullptr;
  std::vector<Block*> successors;  // in the order of the terminator's operands

  // The fields from here on are set only for reachable blocks.
  uint32_t order = 0;  // in reverse post-order, counting from 1
  Block* dominator = nullptr;
  uint32_t forward_edges = 0;
  bool is_declared = false;  // as a merge block, a continue target or a case
  // Lists, in order, the blocks that this one immediately dominates and where paths meet, although no merge instruction
  // declares them.
  std::vector<Block*> joins;

  // A kernel need not declare its structure, so loops.cpp uses these fields to find it.
  uint32_t position = 0;  // the offset of its label in the module
  const Block* declared_exit = nullptr;
  std::vector<Block*> predecessors;
  Block* loop = nullptr;        // the header of the innermost loop that holds it
  Block* outer_loop = nullptr;  // for a header, the header of the enclosing loop
  std::vector<Block*> exits;    // of a header: the blocks that follow its loop, in order
  uint32_t weight = 0;          // how many blocks it dominates
  // This is set in the blocks that are added to give a loop a single entry. Such a block stores the number if it has
  // one successor, and tests for the number if it has two.
  std::optional<uint32_t> entry_number;

  bool is_loop_header() const { return loop == this; }
};

// Lists the blocks that can be reached from `root` through blocks for which `is_included` holds. A block follows all
// those that branch forwards to it.
std::vector<Block*> reverse_post_order(Block& root, const std::function<bool(const Block&)>& is_included);
Block* common_dominator(Block* a, Block* b);
// Finds the loops and the joins of a kernel's function. It may add blocks.
void recover_structure(std::deque<Block>& blocks);

// Splits one function into blocks, and connects them.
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
  std::unordered_map<Id, Id> types_;  // each value's type, since a switch's literals are as wide as its selector
};

}  // namespace lanewise::spirv
