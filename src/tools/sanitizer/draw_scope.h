#pragma once

#include <memory>

namespace lanewise::sanitizer {

struct RaceScope;

// A draw runs its stages' kernels many times, and nothing orders one run with another. While this object exists, all
// the runs of stages on its thread count as one draw, so that the sanitizer finds the races between them.
class DrawScope {
 public:
  DrawScope();
  DrawScope(const DrawScope&) = delete;
  DrawScope& operator=(const DrawScope&) = delete;
  ~DrawScope();

  // Returns the state of the draw that this thread is in, or null.
  static RaceScope* current();

 private:
  std::unique_ptr<RaceScope> races_;
};

}  // namespace lanewise::sanitizer
