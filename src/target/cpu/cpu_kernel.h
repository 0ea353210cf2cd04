#pragma once

#include <memory>

#include "engine/kernel.h"
#include "target/cpu/code_cache.h"

namespace lanewise {

// Compiles a module to machine code, unless one of the caches has it, and loads it.
std::unique_ptr<Kernel> make_cpu_kernel(Module module, const Target& target, cpu::Isa isa, const PassOptions& options,
                                        std::span<CodeCache* const> caches);

}  // namespace lanewise
