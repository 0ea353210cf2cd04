// How the processes of a checked program tell the command that started them. Each entry is a line of JSON, appended at
// once, so it outlives a crash.
#pragma once

#include "tools/finding.h"

namespace lanewise::sanitizer {

// What became of a dispatch, or of a process's draws.
struct Comparison {
  enum class Verdict : uint8_t {
    recorded,
    same,
    different,
    not_compared,
    checked,  // no comparison was wanted
    drawn,
    failed,  // Lanewise could not do its part
  };

  Verdict verdict{};
  std::string text;
  std::string file;  // of the shader
};

struct Journal {
  std::vector<Finding> findings;
  std::vector<Comparison> comparisons;
  bool is_incomplete = false;

  // A repeat adds to the count.
  void add(const Finding& finding);
  static Journal read(const std::filesystem::path& path);

 private:
  std::map<std::string, size_t> by_identity_;
};

// If the entry cannot be written, these remove the journal. That needs no room on the disk, and tells the reader.
void append(const std::filesystem::path& journal, const Finding& finding);
void append(const std::filesystem::path& journal, const Comparison& comparison);

}  // namespace lanewise::sanitizer
