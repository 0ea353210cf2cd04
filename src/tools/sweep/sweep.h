// Compares a dispatch's results with those of the same dispatch at another subgroup size. README.md has the rules.
#pragma once

#include "runtime/sanitizer_options.h"
#include "tools/journal.h"
#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

// A dispatch's place among those of its process that have some things in common.
struct Turn {
  std::string hash;  // of those things
  uint64_t number = 0;
};

// One that has just run.
struct SweptDispatch {
  Turn of_call;      // they have one module, with its constants but not its subgroup size, and the same workgroups
  Turn of_bindings;  // they have the same bindings
  uint32_t subgroup_size = 0;
  bool may_have_stale_descriptors = false;
  bool has_printed = false;
  const Regions& regions;
  Footprint& footprint;
};

// Records it or compares it, as the options say. Floats within the tolerance take the first run's values, so that later
// inputs are still equal.
Comparison sweep(const SweptDispatch& dispatch, const Options& options);

}  // namespace lanewise::sanitizer
