// The engines that compile for RDNA chips, and run the code in the simulator.
#pragma once

#include "engine/engine.h"

namespace lanewise::rdna {

// Returns an engine for each chip.
Engines make_engines();

}  // namespace lanewise::rdna
