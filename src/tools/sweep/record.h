// What the first run of a sweep keeps of a dispatch, in a file.
#pragma once

#include <filesystem>

#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

struct Record {
  struct Part {
    struct Origin {
      uint64_t region = 0;
      uint64_t address = 0;
      uint64_t size = 0;
    };

    Origin origin;
    Runs reads;
    Runs writes;
    // These two have the bytes of one written run after another.
    std::vector<std::byte> marks;
    std::vector<std::byte> values;
  };

  uint32_t subgroup_size = 0;
  std::vector<Part> parts;

  static Record read(const std::filesystem::path& path);
  // Another process may be writing the same record, so the file appears only when it is whole.
  void write(const std::filesystem::path& path) const;
};

}  // namespace lanewise::sanitizer
