// Turns a lambda into a scalar instruction.
#pragma once

#include "target/rdna/simulator/semantics.h"
#include "target/rdna/simulator/wave.h"

namespace lanewise::rdna::sim {

// Holds what a scalar instruction's lambda works on: its two sources, and SCC, which it may also set.
struct Scalars {
  uint64_t a;
  uint64_t b;
  uint32_t bits;     // the width of the first source or of the result, whichever is wider
  bool scc;          // the lambda may change it
  uint8_t outcomes;  // for a comparison, a mask of the outcomes, such as less or equal, that make it true

  int64_t signed_a() const { return sign_extend(a, bits); }
  int64_t signed_b() const { return sign_extend(b, bits); }
};

void execute_scalar(Wave& wave, const Step& step);

template <class F>
Semantics scalar(F) {
  return {.execute = execute_scalar, .scalar = [](Scalars& x) { return static_cast<uint64_t>(F()(x)); }};
}

}  // namespace lanewise::rdna::sim
