// Runs child processes under the sanitizer, and collects their findings from a journal in a temporary folder.
#pragma once

#include <functional>

#include "cli/checking/report.h"
#include "tools/journal.h"

namespace lanewise::cli {

// Runs the program under check in child processes, and collects what each run reports.
class Supervisor {
 public:
  // Describes how one child's run ended, and what it reported.
  struct ChildResult {
    sanitizer::Journal journal;
    int status = 0;  // As in a shell, death by a signal gives 128 plus the signal's number.
    bool was_interrupted = false;
    // These are the problems that kept Lanewise from checking the whole run.
    std::vector<Problem> unchecked;
  };

  // Sets the environment variables that every child inherits. Fails if an option is wrong.
  Supervisor(const ReportOptions& options, std::string subject);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const std::filesystem::path& folder() const { return folder_; }
  // Returns once the child and all its descendants have ended, or after an interrupt, once the child has. `meanwhile`
  // is called after each second in which no signal came.
  ChildResult run(const std::function<Exit()>& child, const std::function<void()>& meanwhile = {}) const;
  // Decides whether the report fails the run. If only --strict makes it fail, this also prints a line that says so.
  bool fails(const Report& report) const;

 private:
  std::vector<Problem> gaps_in(const sanitizer::Journal& journal) const;

  std::string subject_;
  std::filesystem::path folder_;
  bool is_strict_ = false;
};

// Returns the message for a program that made no dispatch and no draw.
std::string nothing_was_checked(const std::string& subject);

void set_variable(const char* name, const std::string& value);

}  // namespace lanewise::cli
