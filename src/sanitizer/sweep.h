// Compares a dispatch's results with those of the same dispatch at another subgroup size. README.md has the rules.
#pragma once

#include "sanitizer/footprint.h"
#include "sanitizer/journal.h"
#include "sanitizer/options.h"

namespace lanewise::sanitizer {

// One that has just run.
struct SweptDispatch {
  // A hash of the module, with its constants but not its subgroup size, and of the workgroups.
  std::string call;
  uint64_t earlier_calls = 0;  // with that hash, in this process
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
