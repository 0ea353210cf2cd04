#pragma once

#include <memory>

#include "backend/cpu/backend.h"
#include "engine/kernel.h"

namespace lanewise {

// Compiles a module to machine code, and loads it.
std::unique_ptr<Kernel> make_cpu_kernel(Module module, const Target& target, cpu::Isa isa,
                                        const PassOptions& options = {});

}  // namespace lanewise
