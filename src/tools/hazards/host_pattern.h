// The pattern that unwritten bytes of mapped memory hold, and the test of whether the host has written over it.
#pragma once

#include "tools/hazards/ranges.h"

namespace lanewise::hazards {

// Both take a range within a mapping, and count the pattern from the start of that mapping so that it is the same in
// every run. The first fills the range's unwritten bytes. The second marks those as written that the host has changed.
void fill_with_host_pattern(const Range& mapping, const Range& range);
void mark_host_writes(const Range& mapping, const Range& range);

}  // namespace lanewise::hazards
