#pragma once

#include <memory>

#include "backend/xe/backend.h"
#include "engine/kernel.h"
#include "engine/xe/simulator.h"

namespace lanewise {

// It runs in the simulator. A fault there is an exception from Kernel::run.
std::unique_ptr<Kernel> make_xe_kernel(Interface interface, const xe::Compiled& compiled,
                                       xe::Partner partner = xe::Partner::agrees);

}  // namespace lanewise
