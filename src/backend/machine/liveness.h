#pragma once

#include "backend/machine/temp_set.h"

namespace lanewise::machine {

// Also sets each operand's `is_last` and each instruction's `demand`.
class Liveness {
 public:
  explicit Liveness(Program& program);

  // Without the results of its phis.
  const std::vector<Temp>& live_in(BlockIndex block) const { return live_in_[block]; }
  // With what it passes to phis.
  void find_live_out(BlockIndex block, TempSet& live) const;
  const Pressure& peak(BlockIndex block) const { return peaks_[block]; }
  Pressure peak() const;

 private:
  bool update(BlockIndex index, TempSet& live);

  Program& program_;
  std::vector<std::vector<Temp>> live_in_;
  std::vector<Pressure> peaks_;
};

// How many registers it needs beyond those that are live before it.
uint32_t growth(const Instruction& instruction, Bank bank);

// Where temporaries are live, along the program as it is laid out. Instruction i reads at 2i and writes at 2i + 1.
// The start and the end of a block each count as an instruction.
struct Interval {
  uint32_t first = 0;
  uint32_t last = 0;
};

// By temporary, in descending order.
std::vector<std::vector<Interval>> live_intervals(const Program& program, const Liveness& liveness, Bank bank);

}  // namespace lanewise::machine
