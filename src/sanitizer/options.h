#pragma once

#include <filesystem>
#include <optional>

namespace lanewise::sanitizer {

struct Options {
  std::filesystem::path suppressions;
  double time_limit = 0;  // in seconds; 0 for none

  // `exec` and `check` set the rest. A sweep keeps the results of its first run beside the journal, and prints the
  // findings itself.
  std::filesystem::path journal;
  bool is_swept = false;
  std::optional<double> tolerance;  // in each run after the first
};

}  // namespace lanewise::sanitizer
