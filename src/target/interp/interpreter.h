// The interpreter is the reference for what the IR means. It runs a module as it is given, without optimising it.
#pragma once

#include <memory>

#include "engine/kernel.h"
#include "passes/pipeline.h"

namespace lanewise {

std::unique_ptr<Kernel> make_interpreted_kernel(Module module, const Target& target, const PassOptions& options = {});

}  // namespace lanewise
