#pragma once

#include <memory>

#include "engine/kernel.h"
#include "target/rdna/compiler/backend.h"

namespace lanewise {

// Makes a kernel that runs in the RDNA simulator. If the simulator finds a fault, Kernel::run throws it.
std::unique_ptr<Kernel> make_rdna_kernel(Interface interface, const rdna::Compiled& compiled);

}  // namespace lanewise
