#pragma once

#include <memory>

#include "backend/xe/backend.h"
#include "engine/kernel.h"

namespace lanewise {

// It runs in the simulator. A fault there is an exception from Kernel::run.
std::unique_ptr<Kernel> make_xe_kernel(Interface interface, const xe::Compiled& compiled);

}  // namespace lanewise
