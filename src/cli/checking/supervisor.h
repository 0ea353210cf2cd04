// Runs sanitized children, and collects what they find.
#pragma once

#include <functional>

#include "cli/checking/report.h"
#include "tools/journal.h"

namespace lanewise::cli {

class Supervisor {
 public:
  struct Ending {
    sanitizer::Journal journal;
    int status = 0;  // as a shell gives it
    bool was_interrupted = false;
    // What kept Lanewise from checking the whole run.
    std::vector<Problem> gaps;
  };

  // It sets the variables that every child shares. Fails if an option is wrong.
  Supervisor(const ReportOptions& options, std::string subject);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const std::filesystem::path& folder() const { return folder_; }
  // Returns once the child and all its descendants have ended. `meanwhile` is called every second.
  Ending run(const std::function<Exit()>& child, const std::function<void()>& meanwhile = {}) const;
  // Says so if it is only the warnings that fail.
  bool fails(const Report& report) const;

 private:
  std::vector<Problem> gaps_in(const sanitizer::Journal& journal) const;

  std::string subject_;
  std::filesystem::path folder_;
  bool is_strict_ = false;
};

// For a run with no dispatch and no draw.
std::string nothing_was_checked(const std::string& subject);

void set_variable(const char* name, const std::string& value);

}  // namespace lanewise::cli
