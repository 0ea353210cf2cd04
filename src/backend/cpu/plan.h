#pragma once

#include "backend/cpu/isa.h"
#include "ir/module.h"

namespace lanewise::cpu {

// A value that is regular within runs of lanes has a scalar for each, if a gang has at most this many.
inline constexpr uint32_t kMaxRuns = 8;

// How a workgroup is cut into gangs: the invocations that run in lock step, one in each element of a vector.
struct Plan {
  Isa isa = Isa::sse42;
  uint32_t subgroup_size = 0;  // or less, if no operation could tell
  uint32_t width = 0;
  uint32_t gangs = 0;
  uint32_t workgroups = 1;      // if more, they are packed into the one gang
  bool stresses_lanes = false;  // as PassOptions::stress_lanes asks
  bool polls = false;
  bool suspends = false;  // gangs take turns, at barriers or pauses
};

// Less than the subgroup size if a whole subgroup would spill, and its lanes seldom meet.
uint32_t best_piece_size(const Function& function, uint32_t subgroup_size, Isa isa);

Plan make_plan(const Module& module, uint32_t subgroup_size, Isa isa);

}  // namespace lanewise::cpu
