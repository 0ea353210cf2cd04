// A mode for tests. Whatever the back end must not rely on is replaced by garbage, so that relying on it shows.
#pragma once

#include "backend/cpu/values.h"

namespace lanewise::cpu {

Code spoil_inactive_lanes(Gang& gang, Code vector);

// Spoils the inactive lanes, the scalars of runs that have no active lane, and all the scalars of a guess, which fails.
void spoil(Gang& gang, Lanes& lanes);

}  // namespace lanewise::cpu
