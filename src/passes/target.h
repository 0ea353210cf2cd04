#pragma once

#include <cstdint>
#include <vector>

#include "ir/limits.h"

namespace lanewise {

// What becomes of an access outside its buffer or variable.
enum class BoundsChecks : uint8_t {
  none,      // undefined behaviour
  silent,    // a read gives 0 and a write is dropped
  reported,  // the same, with a finding
};

// By resource: the deciding words that all its images or samplers share (see format/state.h), or none.
using KnownStates = std::vector<std::vector<uint32_t>>;

// What a module is compiled for.
struct Target {
  uint32_t subgroup_size = kDefaultSubgroupSize;
  BoundsChecks bounds_checks = BoundsChecks::none;
  KnownStates known_states;
  bool has_calls = false;                  // of pure functions
  uint32_t piece_size = kMaxSubgroupSize;  // a back end lowers it, to run wide subgroups a piece at a time
};

}  // namespace lanewise
