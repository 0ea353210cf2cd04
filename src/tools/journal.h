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
    failed,          // Lanewise itself could not check the dispatch.
    same_on_replay,  // Its inputs differed between the runs, so it was run at both sizes on this run's inputs.
    may_differ,      // Only results that may rightly depend on the size were different.
    suppressed,      // The results were different, and the user's suppressions cover the store.
    size_dependent,  // Its results depend on the size, but so may the inputs that the program gave it.
  };

  Verdict verdict{};
  std::string text;
  std::string file;  // This is the shader's source file.
};

// Counts things of one kind that a tool checked, or that it could not check.
struct Coverage {
  std::string what;
  std::string why_not;  // This is empty if they were checked.
  uint64_t count = 0;   // This is 0 if they cannot be counted.
};

// Holds what a checked process reported to `check` or `exec`: its findings and the outcome of each dispatch.
struct Journal {
  std::vector<Finding> findings;
  // For each finding that read() found, this is the number of dispatches that had been sanitized when it first came.
  std::vector<uint64_t> dispatches_before;
  std::vector<DispatchOutcome> comparisons;
  std::vector<Coverage> coverage;
  bool is_incomplete = false;

  // Adds a finding, or raises the count of an earlier one with the same identity.
  void add(const Finding& finding);
  // Adds the count to that of an earlier entry with the same words, if there is one.
  void add(const Coverage& entry);
  static Journal read(const std::filesystem::path& path);

 private:
  std::map<std::string, size_t> by_identity_;
};

// Follows a journal while it is being written, to show how far a run has come.
class JournalReader {
 public:
  explicit JournalReader(std::filesystem::path path) : path_(std::move(path)) {}

  // Returns the number of dispatches that have been sanitized so far.
  uint64_t dispatches();

 private:
  std::filesystem::path path_;
  std::streamoff bytes_read_ = 0;
  uint64_t dispatches_ = 0;
};

// If the entry cannot be written, these functions remove the journal. That works even on a full disk, and it tells the
// reader that the results are incomplete.
void append(const std::filesystem::path& journal, const Finding& finding);
void append(const std::filesystem::path& journal, const DispatchOutcome& comparison);
void append(const std::filesystem::path& journal, const Coverage& entry);

}  // namespace lanewise::sanitizer
