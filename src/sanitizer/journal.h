// How the processes of a checked program tell the command that started them. Each entry is a line of JSON, appended at
// once, so it outlives a crash.
#pragma once

#include "sanitizer/finding.h"

namespace lanewise::sanitizer {

// What became of one dispatch in a sweep.
struct Comparison {
  enum class Verdict : uint8_t { recorded, same, different, not_compared };

  Verdict verdict{};
  std::string text;
};

struct Journal {
  std::vector<Finding> findings;
  std::vector<Comparison> comparisons;

  // A repeat adds to the count.
  void add(const Finding& finding);
  static Journal read(const std::filesystem::path& path);
};

void append(const std::filesystem::path& journal, const Finding& finding);
void append(const std::filesystem::path& journal, const Comparison& comparison);

}  // namespace lanewise::sanitizer
