#pragma once

#include "backend/xe/selected.h"

namespace lanewise::xe {

// Appends drafts to a block. It leaves what the chip cannot run to regioning.
class Emitter {
 public:
  using Sources = std::initializer_list<View>;

  explicit Emitter(Selected& selected) : selected_(selected) {}

  Chip chip() const { return selected_.gpu.chip; }
  uint32_t width() const { return selected_.gpu.width; }

  BlockIndex block() const { return block_; }
  // The next in the linear graph.
  BlockIndex add_block();
  void move_to(BlockIndex block) { block_ = block; }
  // Runs `action` at the end of the first block, which comes before all control flow. It may not use flags.
  auto at_start(const std::invocable auto& action) {
    const BlockIndex current = std::exchange(block_, 0);
    auto result = action();
    block_ = current;
    return result;
  }

  // Once if the result is uniform, and otherwise for each active lane.
  Draft& emit(Opcode opcode, View result, Sources sources);
  // For this many channels, whichever are active.
  Draft& emit_unmasked(uint32_t size, Opcode opcode, View result, Sources sources);
  Draft& last() { return selected_.blocks[block_].drafts.back(); }
  Draft& send(Send send, View result, View first, View second = {});

  // Into a new temporary, which is a scalar if all the sources are uniform.
  View compute(Opcode opcode, DataType type, Sources sources);

  // The same value with no modifier.
  View plain(View view);
  // A plain view of at least this many bytes.
  View widened(View view, uint32_t size);
  // A temporary of this bank that has the value's low `size` bytes at the bottom of its dwords.
  View whole(View view, Bank bank, uint32_t size = 4);

 private:
  // Exact to the bit, unless it widens an integer.
  void copy(View result, View source);

  Selected& selected_;
  BlockIndex block_ = 0;
};

}  // namespace lanewise::xe
