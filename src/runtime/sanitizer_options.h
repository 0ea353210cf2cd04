// The settings of the sanitizer, which the LANEWISE_* variables carry from `exec` and `check` to the drivers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace lanewise::sanitizer {

// `lanewise check` may run a program several times, which is called a sweep, and this says which run is under way. The
// first run saves its results beside the file Options::journal, and each later run compares its own with them.
enum class Sweep : uint8_t { none, only, first, later };

// Holds the user's settings for checking shaders.
struct Options {
  std::filesystem::path suppressions;
  double time_limit = 0;   // for each dispatch, in seconds; 0 for none
  bool is_strict = false;  // warnings count as failures too

  // Only `lanewise exec` and `lanewise check` set the members below. In a sweep, `lanewise check` prints the findings,
  // and the driver does not.
  std::filesystem::path journal;
  Sweep sweep = Sweep::none;
  double tolerance = 0;
  std::vector<uint32_t> schedules;  // These are the seeds of the schedules under which each dispatch runs again.
};

}  // namespace lanewise::sanitizer
