#pragma once

#include "target/xe/compiler/selected.h"

namespace lanewise::xe {

// Appends drafts (instructions that need not be legal yet; see selected.h) to a block. Regioning legalises them later.
class Emitter {
 public:
  using Sources = std::initializer_list<View>;

  explicit Emitter(Selected& selected) : selected_(selected) {}

  Chip chip() const { return selected_.gpu.chip; }
  uint32_t width() const { return selected_.gpu.width; }

  BlockIndex block() const { return block_; }
  // Adds a block at the end. In the linear graph, which is the control flow that scalars follow, it comes after the
  // block that was added before it.
  BlockIndex add_block();
  void move_to(BlockIndex block) { block_ = block; }
  // Runs `action` at the end of the first block, which comes before all control flow. The action must not use flags.
  auto at_start(const std::invocable auto& action) {
    const BlockIndex current = std::exchange(block_, 0);
    auto result = action();
    block_ = current;
    return result;
  }

  // The instruction runs once if the result is uniform, and otherwise for each active lane.
  Draft& emit(Opcode opcode, View result, Sources sources);
  // The instruction runs for `size` channels, whether or not they are active.
  Draft& emit_unmasked(uint32_t size, Opcode opcode, View result, Sources sources);
  Draft& last() { return selected_.blocks[block_].drafts.back(); }
  Draft& send(Send send, View result, View first, View second = {});

  // Emits into a new temporary, which is a scalar if all the sources are uniform.
  View compute(Opcode opcode, DataType type, Sources sources);

  // Returns a view of the same value that has no modifiers, copying the value if necessary.
  View plain(View view);
  // Returns a view of the same value that has no modifiers, and elements of at least `size` bytes.
  View widened(View view, uint32_t size);
  // Returns a temporary of this bank that holds nothing but the value, copying the value if necessary. The value's low
  // `size` bytes are at the bottom of each dword.
  View whole(View view, Bank bank, uint32_t size = 4);

 private:
  // The copy is exact to the bit, except that an integer may be widened.
  void copy(View result, View source);

  Selected& selected_;
  BlockIndex block_ = 0;
};

}  // namespace lanewise::xe
