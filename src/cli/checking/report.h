// A report holds everything that `check` or `exec --sanitize` found wrong with a run.
#pragma once

#include <functional>

#include "cli/commands.h"
#include "tools/finding.h"

namespace lanewise::cli {

// A problem is a failure that, unlike a finding, does not belong to a line of a shader.
struct Problem {
  enum class Kind : uint8_t { different_results, nothing_compared, nothing_checked, program_failed, incomplete };

  Kind kind{};
  std::string text;
  std::string file;  // This names the shader if one is to blame, and otherwise the program.
  bool is_warning = false;
};

// Holds all that a check found: the bugs in shaders, and the problems with the run as a whole.
struct Report {
  std::vector<sanitizer::Finding> findings;
  std::vector<Problem> problems;

  bool has_errors() const;
  bool has_warnings() const;
};

// Runs a command that fills in a report. If the options name a file, the report is written there as SARIF however the
// command ends. `subject` names the shader or the program that is checked.
Exit with_report(const ReportOptions& options, const std::string& subject, const std::function<Exit(Report&)>& command);

}  // namespace lanewise::cli
