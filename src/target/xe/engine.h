// The engines that compile for Xe chips, and run the code in the simulator.
#pragma once

#include "engine/engine.h"

namespace lanewise::xe {

// Returns an engine for each chip.
Engines make_engines();

}  // namespace lanewise::xe
