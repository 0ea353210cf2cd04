#pragma once

#include "analysis/strides.h"

namespace lanewise {

// Which values are the same, or step evenly, across lanes; and where lanes part ways.
//
// `width` lanes run in lock step. On a GPU that is the subgroup size; the CPU packs or ignores subgroups as it likes.
// Patterns describe the lanes that execute an instruction together, so a loop's counter is uniform although lanes
// leave at different times, and that loop's results are not.
class Uniformity {
 public:
  Uniformity(const Function& function, uint32_t subgroup_size, uint32_t width);

  const LanePattern& pattern(Value value) const { return values_[value].pattern; }
  Guess guess(Value value) const { return values_[value].guess; }
  bool is_uniform(Value value) const { return pattern(value).uniform_span() >= width_; }

  // Whether lanes that enter together may reach its end at different times.
  bool is_divergent(const Instruction& construct) const { return constructs_[construct.position].exit_span < width_; }
  // Whether some lanes may break past its end while others stay.
  bool leaks(const Instruction& construct) const { return constructs_[construct.position].leaks; }

 private:
  class Solver;

  struct Construct {
    uint32_t exit_span = kDispatchSpan;  // runs of this many lanes leave together
    bool leaks = false;
  };

  uint32_t width_;
  ValueMap<Stride> values_;
  std::vector<Construct> constructs_;
};

}  // namespace lanewise
