#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ir/instruction.h"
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
  uint32_t unrolling_budget = 1024;        // in instructions, for a loop that asks for it or indexes an array
  bool has_flat_addresses = false;         // a pointer can reach private memory, and tells which space it is in
  // Whether memory can do this atomic_update itself. If this is empty, it can do them all.
  std::function<bool(const Attributes& attributes, Type type)> has_atomic;
};

}  // namespace lanewise
