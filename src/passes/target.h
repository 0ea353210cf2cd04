#pragma once

#include <cstdint>

#include "ir/limits.h"

namespace lanewise {

// What becomes of an access outside its buffer or variable.
enum class BoundsChecks : uint8_t {
  none,      // undefined behaviour
  silent,    // a read gives 0 and a write is dropped
  reported,  // the same, with a finding
};

// What a module is compiled for.
struct Target {
  uint32_t subgroup_size = kDefaultSubgroupSize;
  BoundsChecks bounds_checks = BoundsChecks::none;
};

}  // namespace lanewise
