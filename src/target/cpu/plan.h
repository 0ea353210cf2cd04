#pragma once

#include "ir/module.h"
#include "target/cpu/isa.h"

namespace lanewise::cpu {

// A run is a group of neighbouring lanes in which a value is uniform or steps evenly (see analysis/strides.h). The
// value gets a scalar for each run only if a gang has at most this many runs.
inline constexpr uint32_t kMaxRuns = 8;

// Says how a workgroup is cut into gangs. A gang is the invocations that run in lock step, one in each element of a
// vector.
struct Plan {
  Isa isa;
  uint32_t subgroup_size = 0;  // may be less than the target's, if no operation could tell
  uint32_t width = 0;
  uint32_t gangs = 0;
  uint32_t workgroups = 1;      // if above 1, this many have been merged into one
  bool stresses_lanes = false;  // as PassOptions::stress_lanes asks
  bool polls = false;
  bool suspends = false;  // gangs take turns, at barriers or pauses
};

// Returns how many lanes of a subgroup to run at a time. That is less than the subgroup size if a whole subgroup would
// spill and its lanes seldom communicate.
uint32_t best_piece_size(const Function& function, uint32_t subgroup_size, Isa isa);

Plan make_plan(const Module& module, uint32_t subgroup_size, Isa isa);

}  // namespace lanewise::cpu
