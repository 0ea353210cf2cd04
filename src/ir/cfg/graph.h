// Describes a function as basic blocks and the branches between them, and finds its structure. A front end makes the
// graph and hands it to structurize(). The graph holds no instructions: those stay in the front end's own form.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "ir/instruction.h"

namespace lanewise::cfg {

// Says how a block ends, and so what its successors mean.
enum class Terminator : uint8_t {
  exit,     // it leaves the function, and has no successor
  jump,     // it has one successor
  branch,   // it goes to the first successor if its condition is true, and otherwise to the second
  switch_,  // the first successor is the default, and each of the others has a case value
};

// Holds one basic block of a front end's unstructured control-flow graph.
struct Block {
  // The front end sets the fields in this group.
  uint32_t label = 0;  // the front end's own number for the block
  Terminator terminator = Terminator::exit;
  std::vector<Block*> successors;
  std::vector<Bits> case_values;
  Unrolling unrolling = Unrolling::unspecified;  // for the loop that starts here, if one does

  // For follow_declared_structure(), the front end also sets these. They mean what they mean in SPIR-V.
  Block* merge = nullptr;
  Block* continue_target = nullptr;

  // For recover_structure(), the front end may give these hints instead.
  const Block* loop_end = nullptr;  // for a loop's header, the first block that the source has after the loop
  bool needs_all_lanes = false;     // it has a barrier or the like, which may wait for lanes still in a loop

  // follow_declared_structure() or recover_structure() sets the remaining fields, and only for reachable blocks.
  uint32_t order = 0;  // in reverse post-order, counting from 1
  Block* dominator = nullptr;
  // Lists the blocks that this one immediately dominates, that several forward branches lead to, and that are not
  // declared as merge blocks. They are in reverse post-order.
  std::vector<Block*> joins;

  // Only follow_declared_structure() sets these.
  uint32_t forward_edges = 0;
  bool is_declared = false;  // as a merge block, a continue target or a case

  // Only recover_structure() sets these.
  uint32_t position = 0;  // in the order of the source, counting from 1
  std::vector<Block*> predecessors;
  Block* loop = nullptr;        // the header of the innermost loop that holds it
  Block* outer_loop = nullptr;  // for a header, the header of the enclosing loop
  std::vector<Block*> exits;    // for a header, the blocks that follow its loop, in order
  uint32_t weight = 0;          // how many blocks it dominates
  // A loop with several entries is given a single one by adding blocks, and only those blocks have this number. It
  // names one of the original entries. A block that ends in a jump stores it in a variable, and a block that ends in a
  // branch tests whether the variable holds it.
  std::optional<uint32_t> entry_number;

  bool is_loop_header() const { return loop == this; }
};

// Holds a function's blocks in the order of the source. The first is the entry.
using Graph = std::deque<Block>;

// One of these two must run before structurize(). The first is for a graph whose loops and selections name their merge
// blocks. The second takes any graph, even an irreducible one, and may add blocks to it.
void follow_declared_structure(Graph& graph);
void recover_structure(Graph& graph);

// Lists the blocks that can be reached from `root` through blocks for which `is_included` holds, and sets their
// `order`. A block follows all those that branch forwards to it.
std::vector<Block*> reverse_post_order(Block& root, const std::function<bool(const Block&)>& is_included);
Block* common_dominator(Block* a, Block* b);

}  // namespace lanewise::cfg
