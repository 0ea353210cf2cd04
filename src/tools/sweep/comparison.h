// Compares the results of two replays, and allows for the kinds of store that may rightly differ.
#pragma once

#include <set>

#include "tools/sweep/replay.h"

namespace lanewise::sweep {

struct Difference {
  MemoryPlace place;
  std::string text;  // This is a sentence such as "element 3 of buffer 'data' (set 0, binding 0) is 1, not 2".
};

struct Comparison {
  // These are the first differences from each store, which are enough to find all the stores that differ.
  std::vector<Difference> differences;
  // These regions have results for each subgroup, which could not be compared.
  std::set<size_t> partial_regions;
  bool is_permuted = false;          // Some values were the same only in another order.
  bool has_order_dependent = false;  // Some results differed that depend on the order of atomics.

  bool is_whole() const { return partial_regions.empty() && !has_order_dependent; }
};

// `actual` ran under the schedule if there is one, and otherwise at another subgroup size than `expected` did. The
// regions must hold what they did before the dispatch.
Comparison compare(const Regions& regions, const Footprint& expected, const Footprint& actual, double tolerance,
                   const std::optional<schedules::Schedule>& schedule = {});

}  // namespace lanewise::sweep
