// Supplies arc4random, which Debian's LLVM calls. glibc has it only since 2.36, and the packages run on 2.35.

#include <cstdint>
#include <random>

extern "C" uint32_t arc4random() noexcept { return std::random_device()(); }
