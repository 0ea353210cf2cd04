// The journal is the file through which the processes of a checked program report to the command that started them.
// Each entry is a line of JSON. It is appended without buffering, so it survives if the process then crashes.
#pragma once

#include "tools/finding.h"

namespace lanewise::sanitizer {

// Records the outcome of checking one dispatch, or all the draws of a process.
struct DispatchOutcome {
  // Says what came of checking one dispatch, or of comparing its results with those at the first subgroup size.
  enum class Verdict : uint8_t {
    recorded,
    same,
    different,
    not_compared,
    checked,  // The dispatch was sanitized, and no comparison was asked for.
    drawn,
    failed,  // Lanewise itself could not check the dispatch.
  };

  Verdict verdict{};
  std::string text;
  std::string file;  // This is the shader's source file.
};

// Holds what a checked process reported to `check` or `exec`: its findings and the outcome of each dispatch.
struct Journal {
  std::vector<Finding> findings;
  std::vector<DispatchOutcome> comparisons;
  bool is_incomplete = false;

  // Adds a finding, or raises the count of an earlier one with the same identity.
  void add(const Finding& finding);
  static Journal read(const std::filesystem::path& path);

 private:
  std::map<std::string, size_t> by_identity_;
};

// If the entry cannot be written, these functions remove the journal. That works even on a full disk, and it tells the
// reader that the results are incomplete.
void append(const std::filesystem::path& journal, const Finding& finding);
void append(const std::filesystem::path& journal, const DispatchOutcome& comparison);

}  // namespace lanewise::sanitizer
