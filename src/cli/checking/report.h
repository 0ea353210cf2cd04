// All that `check` or `exec --sanitize` has against a run.
#pragma once

#include <functional>

#include "cli/commands.h"
#include "tools/finding.h"

namespace lanewise::cli {

// One that is not at a line of a shader.
struct Problem {
  enum class Kind : uint8_t { different_results, nothing_compared, nothing_checked, program_failed, incomplete };

  Kind kind{};
  std::string text;
  std::string file;  // the shader, or else the program
  bool is_warning = false;
};

struct Report {
  std::vector<sanitizer::Finding> findings;
  std::vector<Problem> problems;

  bool has_errors() const;
  bool has_warnings() const;
};

// Runs a command that fills in a report, and writes that as SARIF however the command ends. `subject` is the shader or
// the program.
Exit with_report(const ReportOptions& options, const std::string& subject, const std::function<Exit(Report&)>& command);

}  // namespace lanewise::cli
