#pragma once

#include "target/machine/temp_set.h"

namespace lanewise::machine {

// Finds the temporaries that are live into each block, and the peak register pressure. Constructing it also sets each
// operand's `is_last` and each instruction's `demand`.
class Liveness {
 public:
  explicit Liveness(Program& program);

  // The list leaves out the results of the block's own phis.
  const std::vector<Temp>& live_in(BlockIndex block) const { return live_in_[block]; }
  // The set includes the temporaries that the block passes to its successors' phis.
  void find_live_out(BlockIndex block, TempSet& live) const;
  const Pressure& peak(BlockIndex block) const { return peaks_[block]; }
  Pressure peak() const;

 private:
  bool update(BlockIndex index, TempSet& live);

  Program& program_;
  std::vector<std::vector<Temp>> live_in_;
  std::vector<Pressure> peaks_;
};

// Returns how many registers the instruction needs beyond those that are live before it.
uint32_t growth(const Instruction& instruction, Bank bank);

// A range of positions over which a temporary is live, with the blocks in program order. Instruction i reads at
// position 2i and writes at 2i + 1. The start and the end of each block also take two positions, as if they were
// instructions.
struct Interval {
  uint32_t first = 0;
  uint32_t last = 0;
};

// The result is indexed by temporary, and each temporary's intervals are in descending order.
std::vector<std::vector<Interval>> live_intervals(const Program& program, const Liveness& liveness, Bank bank);

}  // namespace lanewise::machine
