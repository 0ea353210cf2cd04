// Stress mode is for tests. It replaces whatever the back end must not rely on by garbage, so that any such reliance
// shows.
#pragma once

#include "target/cpu/values.h"

namespace lanewise::cpu {

Code spoil_inactive_lanes(Gang& gang, Code vector);

// Puts garbage in the inactive lanes and in the scalars of runs that have no active lane. If the value's pattern
// depends on a run-time test (Lanes::holds in values.h), it makes that test fail and puts garbage in all the scalars.
void spoil(Gang& gang, Lanes& lanes);

}  // namespace lanewise::cpu
