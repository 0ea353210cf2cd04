// Finds out why an Xe instruction waits. It walks each path on its own, whereas annotate() merges paths where they
// meet.
#pragma once

#include "target/xe/isa/waits.h"

namespace lanewise::xe {

// A hazard is a pair of instructions that conflict over a register, on a path that only the wait makes safe.
struct Hazard {
  Instruction earlier;
  Instruction later;
  bool passes_branch = false;
};

class HazardFinder {
 public:
  // With `idles`, the thread is taken to have no active channel, so that only its unmasked instructions wait.
  HazardFinder(const Code& code, Chip chip, bool idles);

  // Returns the hazards that these waits would prevent, if the instruction at this place had them.
  std::vector<Hazard> prevented_by(Waits waits, size_t block, size_t position) const;

 private:
  struct Walk;
  void walk_from(size_t earlier, bool is_result, Waits waits, size_t place, std::vector<Hazard>& hazards) const;
  std::vector<size_t> successors(size_t at) const;

  Chip chip_;
  bool idles_;
  std::vector<Instruction> instructions_;
  std::vector<size_t> block_starts_;
};

}  // namespace lanewise::xe
