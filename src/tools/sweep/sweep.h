// Compares a dispatch's results with those of the same dispatch at another subgroup size. tools/README.md explains how
// the same dispatch is found.
#pragma once

#include "runtime/sanitizer_options.h"
#include "tools/journal.h"
#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

// Identifies a dispatch as the nth of those in its process that have something in common.
struct Occurrence {
  std::string hash;  // This is the hash of what they have in common.
  uint64_t number = 0;
};

// Describes a dispatch that has just run.
struct SweptDispatch {
  // This numbers the dispatch among those that make the same call. A call is a module with its constants and its
  // workgroup counts, whatever the subgroup size.
  Occurrence of_call;
  // This numbers the dispatch among those whose shaders declare the same bindings.
  Occurrence of_bindings;
  uint32_t subgroup_size = 0;
  bool has_printed = false;
  const Regions& regions;
  Footprint& footprint;
};

// Saves the dispatch in the first run, and compares it in a later one. Floats that agree within the tolerance are
// replaced by the first run's values, so that the inputs of later dispatches are still equal.
DispatchOutcome sweep(const SweptDispatch& dispatch, const Options& options);

}  // namespace lanewise::sanitizer
