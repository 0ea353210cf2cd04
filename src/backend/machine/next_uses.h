#pragma once

#include "backend/machine/program.h"

namespace lanewise::machine {

// Estimates how soon a temporary is used again, from the program's layout. A use in the current loop, be it in the
// next iteration, comes before any use after the loop.
class NextUses {
 public:
  // Larger is later. Times that were asked for in one block can be compared.
  using Time = uint64_t;

  // The bank's phis must have only temporaries as sources.
  NextUses(const Program& program, Bank bank);

  // At or after this instruction of the block.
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

  std::vector<uint32_t> starts_;  // by block, with one more for the end
  std::vector<Loop> loops_;
  std::vector<std::optional<size_t>> innermost_;  // by block
  std::vector<uint32_t> definitions_;
  std::vector<std::vector<uint32_t>> uses_;
};

}  // namespace lanewise::machine
