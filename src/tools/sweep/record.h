// Defines the file in which the first run of a sweep saves what a dispatch read and wrote.
#pragma once

#include <filesystem>

#include "tools/sweep/footprint.h"

namespace lanewise::sweep {

// Holds what a dispatch read and wrote in its first run, for comparison with runs at other subgroup sizes.
struct Record {
  // A part describes one of the regions that the dispatch used.
  struct Part {
    // Says which region this was in the first run, and where it lay.
    struct Location {
      uint64_t region = 0;
      uint64_t address = 0;
      uint64_t size = 0;
    };

    Location location;
    Accesses accesses;
  };

  uint32_t subgroup_size = 0;
  AtomicHistory atomics;
  std::vector<Part> parts;

  static Record read(const std::filesystem::path& path);
  // Writes a temporary file and renames it to `path`, because another process may be writing to the same path.
  void write(const std::filesystem::path& path) const;
};

}  // namespace lanewise::sweep
