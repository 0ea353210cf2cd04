#pragma once

#include <memory>

#include "engine/kernel.h"
#include "target/xe/compiler/backend.h"
#include "target/xe/simulator/simulator.h"

namespace lanewise {

// Makes a kernel that runs in the Xe simulator. If the simulator finds a fault, Kernel::run throws it.
std::unique_ptr<Kernel> make_xe_kernel(Interface interface, const xe::Compiled& compiled,
                                       xe::Partner partner = xe::Partner::agrees);

}  // namespace lanewise
