#pragma once

#include <cstdint>
#include <filesystem>

namespace lanewise::sanitizer {

// Which of `check`'s runs this is. The first keeps its results beside the journal, and the later ones compare theirs.
enum class Sweep : uint8_t { none, only, first, later };

struct Options {
  std::filesystem::path suppressions;
  double time_limit = 0;   // in seconds; 0 for none
  bool is_strict = false;  // warnings fail too

  // `exec` and `check` set the rest. A sweep prints the findings itself.
  std::filesystem::path journal;
  Sweep sweep = Sweep::none;
  double tolerance = 0;
};

}  // namespace lanewise::sanitizer
