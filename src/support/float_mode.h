// Protects Lanewise's arithmetic from the floating-point mode of the program that loaded it.
#pragma once

#include <xmmintrin.h>

namespace lanewise {

// While this object exists, the current thread rounds to nearest, keeps subnormals and raises no floating-point traps.
class DefaultFloatMode {
 public:
  DefaultFloatMode() { _mm_setcsr(_MM_MASK_MASK); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

}  // namespace lanewise
