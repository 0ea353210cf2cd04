#pragma once

#include "analysis/strides.h"

namespace lanewise {

// Finds which values are the same, or step evenly, across lanes, and where lanes diverge.
//
// `width` is the number of lanes that run in lock step. On a GPU that is the subgroup size. On the CPU it may be larger
// or smaller than a subgroup.
// Patterns describe the lanes that execute an instruction together. So a loop's counter is uniform even if lanes leave
// at different times, but the results of such a loop are not.
class Uniformity {
 public:
  Uniformity(const Function& function, uint32_t subgroup_size, uint32_t width);

  const LanePattern& pattern(Value value) const { return values_[value].pattern; }
  Guess guess(Value value) const { return values_[value].guess; }
  bool is_uniform(Value value) const { return pattern(value).uniform_span() >= width_; }

  // Returns whether lanes that enter the construct together may reach its end at different times.
  bool is_divergent(const Instruction& construct) const { return constructs_[construct.position].exit_span < width_; }
  // Returns whether some lanes may break to an outer construct while others stay in this one.
  bool leaks(const Instruction& construct) const { return constructs_[construct.position].leaks; }

 private:
  class Solver;

  // Records how the lanes leave one construct, such as an `if` or a loop.
  struct Construct {
    uint32_t exit_span = kDispatchSpan;  // runs of this many lanes leave together
    bool leaks = false;                  // a divergent jump passes through it to an outer construct
  };

  uint32_t width_;
  ValueMap<Stride> values_;
  std::vector<Construct> constructs_;
};

}  // namespace lanewise
