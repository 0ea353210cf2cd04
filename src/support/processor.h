// Says which kind of processor Lanewise is built for, and wraps the few instructions that C++ has no name for.
#pragma once

#include <cstdint>

namespace lanewise {

enum class Architecture : uint8_t { x86_64, aarch64 };

#ifdef __x86_64__

inline constexpr Architecture kArchitecture = Architecture::x86_64;

// Lets the processor rest for a moment in a loop that waits for another thread.
inline void relax_processor() { __builtin_ia32_pause(); }

// Makes this thread see the code that another thread has loaded. x86 keeps instructions coherent by itself.
inline void refetch_instructions() {}

#elif defined(__aarch64__)

inline constexpr Architecture kArchitecture = Architecture::aarch64;

// `yield` is meant for this, but does nothing on cores that run only one thread, which nearly all do.
inline void relax_processor() { asm volatile("isb"); }

// The loader cleans the caches of all cores, but each core must itself discard the instructions that it has fetched.
inline void refetch_instructions() { asm volatile("isb" ::: "memory"); }

#else
#error "Lanewise runs only on x86-64 and AArch64."
#endif

}  // namespace lanewise
