// Protects Lanewise's arithmetic from the floating-point mode of the program that loaded it.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace lanewise {

// Holds a thread's floating-point mode and exception flags. By default, it rounds to nearest, keeps subnormals and
// raises no traps.
#ifdef __x86_64__
struct FloatMode {
  uint32_t mxcsr = _MM_MASK_MASK;

  static FloatMode current() { return {_mm_getcsr()}; }
  void apply() const { _mm_setcsr(mxcsr); }
};
#else
struct FloatMode {
  uint64_t fpcr = 0;
  uint64_t fpsr = 0;

  static FloatMode current() {
    FloatMode mode;
    asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(mode.fpcr), "=r"(mode.fpsr) : : "memory");
    return mode;
  }
  void apply() const { asm volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(fpcr), "r"(fpsr) : "memory"); }
};
#endif

// While this object exists, the current thread has the default floating-point mode.
class DefaultFloatMode {
 public:
  DefaultFloatMode() { FloatMode().apply(); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { saved_.apply(); }

 private:
  FloatMode saved_ = FloatMode::current();
};

}  // namespace lanewise
