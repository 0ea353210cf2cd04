// Finds the structure of a function that declares none: its loops, and where paths meet. No block is duplicated.
//
// A loop is a strongly connected set of blocks. Its inner loops are the cycles that remain when its header is left out.
// A loop with several entries gets a new header, which reads a variable to choose the entry to branch to.
//
// A block that ends in `break` is on no cycle, yet it runs inside its loop, with only the lanes of that iteration.
// Block::loop_end says where a loop ends, if the front end knows. Otherwise looks_like_break() decides, by the rule
// that docs/opencl.md gives to users.

#include <algorithm>
#include <unordered_set>

#include "ir/cfg/graph.h"
#include "ir/limits.h"
#include "support/error.h"

namespace lanewise::cfg {
namespace {

bool goes_to(const Block& from, const Block* to) { return std::ranges::count(from.successors, to) != 0; }

void connect(Block& from, Block& to) {
  from.successors.push_back(&to);
  to.predecessors.push_back(&from);
}

class LoopFinder {
 public:
  explicit LoopFinder(Graph& blocks) : blocks_(blocks) {}

  // Finds the loops among the blocks of `loop`, or of the whole function if that is null. This is Kosaraju's algorithm.
  void find_within(Block* loop, uint32_t depth) {
    if (depth > kMaxNesting) fail("control flow nests deeper than the limit of {}", kMaxNesting);
    const auto is_inside = [&](const Block& block) { return block.loop == loop; };
    std::unordered_set<const Block*> taken = {loop};
    for (Block* first : reverse_post_order(loop != nullptr ? *loop : blocks_.front(), is_inside)) {
      if (!taken.insert(first).second) continue;
      std::vector<Block*> members = {first};
      for (size_t i = 0; i < members.size(); ++i) {
        for (Block* earlier : members[i]->predecessors) {
          if (is_inside(*earlier) && taken.insert(earlier).second) members.push_back(earlier);
        }
      }
      if (members.size() == 1 && !goes_to(*first, first)) continue;
      Block& header = give_one_entry(members, loop);
      for (Block* member : members) member->loop = &header;
      header.outer_loop = loop;
      for (const Block* earlier : header.predecessors) taken.insert(earlier);
      find_within(&header, depth + 1);
    }
  }

 private:
  Block& add_block(Terminator terminator, uint32_t entry_number, Block* loop) {
    return blocks_.emplace_back(Block{.terminator = terminator, .loop = loop, .entry_number = entry_number});
  }

  // Returns the header of the loop that these blocks form. If it has several entries, this adds a new header.
  Block& give_one_entry(std::vector<Block*>& members, Block* outer) {
    const std::unordered_set<const Block*> inside(members.begin(), members.end());
    const auto is_outside = [&](const Block* block) { return !inside.contains(block); };
    std::vector<Block*> entries;
    std::ranges::copy_if(members, std::back_inserter(entries),
                         [&](const Block* member) { return std::ranges::any_of(member->predecessors, is_outside); });
    if (entries.size() <= 1) return *members[0];

    // The new header starts a chain of tests, each of which goes on to its entry or to the next test.
    std::vector<Block*> tests;
    for (uint32_t i = 0; i + 1 < entries.size(); ++i)
      tests.push_back(members.emplace_back(&add_block(Terminator::branch, i, outer)));
    for (uint32_t i = 0; i < entries.size(); ++i) {
      for (Block* from : std::exchange(entries[i]->predecessors, {})) {
        if (!goes_to(*from, entries[i])) continue;
        Block& detour = add_block(Terminator::jump, i, outer);
        std::ranges::replace(from->successors, entries[i], &detour);
        const bool is_switch = from->terminator == Terminator::switch_;
        detour.predecessors.assign(is_switch ? 1 : std::ranges::count(from->successors, &detour), from);
        connect(detour, *tests[0]);
        if (!is_outside(from)) members.push_back(&detour);
      }
    }
    for (size_t i = 0; i < tests.size(); ++i) {
      connect(*tests[i], *entries[i]);
      connect(*tests[i], i + 1 < tests.size() ? *tests[i + 1] : *entries.back());
    }
    return *tests[0];
  }

  Graph& blocks_;
};

// Guesses whether a block that leaves this header's loop was a `break` in the source. In unoptimised code, a `break`
// jumps to a block that either has no other predecessor, or is also a successor of the loop's header.
bool looks_like_break(const Block& block, const Block& header) {
  if (block.successors.size() != 1 || block.predecessors.size() != 1) return false;
  const Block& target = *block.successors[0];
  const bool follows_loop = target.predecessors.size() == 1 || goes_to(header, &target);
  return follows_loop && !block.needs_all_lanes;
}

bool belongs_in(const Block& block, const Block& header) {
  if (header.loop_end == nullptr) return looks_like_break(block, header);
  return block.position > header.position && block.position < header.loop_end->position;
}

Block*& loop_around(Block& block) { return block.is_loop_header() ? block.outer_loop : block.loop; }

bool holds(const Block* header, const Block& block) {
  const Block* loop = block.loop;
  while (loop != header && loop != nullptr) loop = loop->outer_loop;
  return loop == header;
}

// Finds a block's dominator and the loop that it belongs in. Blocks must be placed in reverse post-order.
void place(Block& block) {
  std::vector<Block*> earlier;
  std::ranges::copy_if(block.predecessors, std::back_inserter(earlier),
                       [&](const Block* from) { return from->order < block.order; });
  if (earlier.empty()) return;
  block.dominator = earlier[0];
  for (Block* from : earlier) block.dominator = common_dominator(block.dominator, from);

  Block* last_left = nullptr;
  for (Block* loop = block.dominator->loop; loop != loop_around(block) && loop != nullptr; loop = loop->outer_loop) {
    const bool holds_all = std::ranges::all_of(earlier, [&](const Block* from) { return holds(loop, *from); });
    if (holds_all && belongs_in(block, *loop)) {
      loop_around(block) = loop;
      break;
    }
    last_left = loop;
  }
  if (last_left != nullptr) {
    last_left->exits.push_back(&block);
  } else if (earlier.size() > 1) {
    block.dominator->joins.push_back(&block);
  }
}

}  // namespace

void recover_structure(Graph& graph) {
  for (uint32_t i = 0; i < graph.size(); ++i) graph[i].position = i + 1;
  const auto all_reachable = [&] { return reverse_post_order(graph.front(), [](const Block&) { return true; }); };
  for (Block* block : all_reachable()) {
    // A switch is a predecessor of each of its targets only once, however many cases name that target.
    const bool is_switch = block->terminator == Terminator::switch_;
    for (Block* next : block->successors) {
      if (!is_switch || next->predecessors.empty() || next->predecessors.back() != block)
        next->predecessors.push_back(block);
    }
  }
  LoopFinder(graph).find_within(nullptr, 0);
  const std::vector<Block*> order = all_reachable();
  for (Block* block : order) place(*block);
  for (Block* block : order | std::views::drop(1) | std::views::reverse) block->dominator->weight += block->weight + 1;
}

}  // namespace lanewise::cfg
