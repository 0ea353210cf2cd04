#pragma once

#include <xmmintrin.h>

namespace lanewise {

// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing, whatever the host has chosen.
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
