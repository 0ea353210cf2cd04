#pragma once

#include <memory>

#include "backend/rdna/backend.h"
#include "engine/kernel.h"

namespace lanewise {

// It runs in the simulator. A fault there is an exception from Kernel::run.
std::unique_ptr<Kernel> make_rdna_kernel(Interface interface, const rdna::Compiled& compiled);

}  // namespace lanewise
