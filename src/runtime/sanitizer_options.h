// The settings of the sanitizer, which the LANEWISE_* variables carry from `exec` and `check` to the drivers.
#pragma once

#include <cstdint>
#include <filesystem>

namespace lanewise::sanitizer {

// Says which of `check`'s runs this is. The first keeps its results beside the journal, and the later ones compare
// theirs with those.
enum class Sweep : uint8_t { none, only, first, later };

// Holds the user's settings for checking shaders.
struct Options {
  std::filesystem::path suppressions;
  double time_limit = 0;   // for each dispatch, in seconds; 0 for none
  bool is_strict = false;  // warnings count as failures too

  // Only `exec` and `check` set the rest. In a sweep, the command prints the findings, and the driver does not.
  std::filesystem::path journal;
  Sweep sweep = Sweep::none;
  double tolerance = 0;
};

}  // namespace lanewise::sanitizer
