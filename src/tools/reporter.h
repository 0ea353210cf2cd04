// Every tool hands its findings to a Reporter, which decides where they go.
#pragma once

#include "engine/kernel.h"
#include "runtime/sanitizer_options.h"
#include "tools/finding.h"

namespace lanewise::sanitizer {

// Drops the findings that the user has suppressed, and appends the others to the journal if there is one. Unless
// `lanewise check` will print it later, a finding is also printed, once in the life of the process. Any thread may use
// a reporter.
class Reporter {
 public:
  // Fails if the file of suppressions has a mistake.
  explicit Reporter(const Options& options);

  bool is_suppressed(const Finding& finding) const { return suppressions_.cover(finding); }
  // Prints to standard error.
  void report(const Finding& finding) const;
  // Prints to the sink, unless that is null.
  void report(const Finding& finding, Sink* sink) const;

 private:
  Suppressions suppressions_;
  std::filesystem::path journal_;
  bool prints_;
};

}  // namespace lanewise::sanitizer
