#pragma once

#include "target/machine/program.h"

namespace lanewise::machine {

// Estimates how soon a temporary is used again, from the program's layout. A use in the current loop, even in its next
// iteration, comes before any use after the loop.
class NextUses {
 public:
  // A larger time is later. Times can be compared if they were asked for in the same block.
  using Time = uint64_t;

  // The bank's phis must have only temporaries as sources.
  NextUses(const Program& program, Bank bank);

  // Returns the time of the temporary's first use at or after the given instruction of the block.
  Time next(Temp temp, BlockIndex block, size_t instruction) const;
  static bool is_after_loop(Time time) { return time >= kLoopExit; }

 private:
  static constexpr Time kLoopExit = Time{1} << 32;

  struct Loop {
    uint32_t begin;
    uint32_t end;
    std::optional<size_t> parent;
  };

  void add_phi_uses(const Program& program, Bank bank);
  void find_loops(const Program& program);

  std::vector<uint32_t> starts_;  // the position where each block starts, and then the program's end
  std::vector<Loop> loops_;
  std::vector<std::optional<size_t>> innermost_;  // the index of each block's innermost loop
  std::vector<uint32_t> definitions_;
  std::vector<std::vector<uint32_t>> uses_;
};

}  // namespace lanewise::machine
