// Times an action by the wall clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <limits>

namespace lanewise::bench {

// Runs the action several times and returns its shortest time, which is the one that other programs disturbed least.
double best_milliseconds(unsigned runs, const std::invocable auto& action) {
  double best = std::numeric_limits<double>::infinity();
  for (unsigned run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace lanewise::bench
