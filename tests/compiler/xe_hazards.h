// Finds why a wait is there by walking single paths, where annotate() merges them.
#pragma once

#include "target/xe/isa/waits.h"

namespace lanewise::xe {

// Two instructions in each other's way, with a path between them that only the wait makes safe.
struct Hazard {
  Instruction earlier;
  Instruction later;
  bool passes_branch = false;
};

class HazardFinder {
 public:
  // With `idles`, masked instructions between the two do not wait.
  HazardFinder(const Code& code, Chip chip, bool idles);

  // Those that the instruction at this place would prevent, if it waited for these.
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
