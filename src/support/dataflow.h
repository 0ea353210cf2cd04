// A worklist solver for forward data-flow problems.
#pragma once

#include <memory>
#include <queue>
#include <vector>

namespace lanewise {

// Propagates states through numbered blocks, starting at block 0, until nothing changes. A State must have `bool
// merge(const State&)`, which joins in the state of another path and says whether that changed anything. `read(block,
// state, flow_to)` must apply a block to a copy of its entry state, and call `flow_to(successor, state)` for each
// successor.
//
// A block is read again whenever its entry state changes, so only its last reading is final. The block with the lowest
// number is always read next, so code without loops is read once.
template <class State, class Read>
void flow_forwards(size_t block_count, const State& initial, Read read) {
  std::vector<std::unique_ptr<State>> entries(block_count);
  std::vector<bool> is_queued(block_count);
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> queue;

  const auto flow_to = [&](size_t block, const State& state) {
    if (!entries.at(block))
      entries[block] = std::make_unique<State>(state);
    else if (!entries[block]->merge(state))
      return;
    if (!is_queued[block]) queue.push(block);
    is_queued[block] = true;
  };

  if (block_count != 0) flow_to(0, initial);
  State state = initial;
  while (!queue.empty()) {
    const size_t block = queue.top();
    queue.pop();
    is_queued[block] = false;
    state = *entries[block];
    read(block, state, flow_to);
  }
}

}  // namespace lanewise
