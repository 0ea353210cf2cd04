// Forward data flow over Code, for passes that add instructions according to what may have gone before.
#pragma once

#include "support/dataflow.h"
#include "target/rdna/isa/instruction.h"

namespace lanewise::rdna {

// Records changes to one block while it is read from start to end, so that they can be applied afterwards.
class Edits {
 public:
  void restart() {
    edits_.clear();
    position_ = 0;
  }
  void advance() { ++position_; }

  // These insert before, or remove, the instruction that is being read.
  void insert(const Instruction& instruction) { edits_.push_back({position_, instruction}); }
  void remove() { edits_.push_back({position_, std::nullopt}); }

  void apply_to(std::vector<Instruction>& block) const;

 private:
  // Records an instruction to insert before a position or, if there is none, that the one there is removed.
  struct Edit {
    uint32_t position;
    std::optional<Instruction> inserted;
  };
  std::vector<Edit> edits_;
  uint32_t position_ = 0;
};

bool falls_through(const std::vector<Instruction>& block);

// Runs the data flow to its fixed point, and applies the edits from the last reading of each block. A State has:
//   void visit(const Instruction&, Edits&)   makes the instruction safe, and records its effects
//   void leave_block(Edits&)                 is called after a block's last instruction
//   bool merge(const State&)                 joins the state of another path, and returns whether anything changed
template <class State>
void rewrite_forwards(Code& code, const State& initial) {
  const size_t count = code.blocks.size();
  std::vector<Edits> edits(count);
  flow_forwards(count, initial, [&](size_t block, State& state, const auto& flow_to) {
    edits[block].restart();
    for (const Instruction& instruction : code.blocks[block]) {
      state.visit(instruction, edits[block]);
      edits[block].advance();
      if (has(instruction.opcode, Trait::branches)) flow_to(instruction.modifiers.immediate, state);
    }
    state.leave_block(edits[block]);
    if (block + 1 < count && falls_through(code.blocks[block])) flow_to(block + 1, state);
  });
  for (size_t block = 0; block < count; ++block) edits[block].apply_to(code.blocks[block]);
}

}  // namespace lanewise::rdna
