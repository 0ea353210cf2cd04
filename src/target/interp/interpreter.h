// The interpreter is the reference for what the IR means, so it never optimises a module. It runs the passes that add
// bounds checks and lower images only if the module needs them.
#pragma once

#include "engine/engine.h"

namespace lanewise::interp {

std::shared_ptr<const Engine> make_engine();

}  // namespace lanewise::interp
