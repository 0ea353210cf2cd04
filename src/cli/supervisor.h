// Runs sanitized children, and collects what they find.
#pragma once

#include <functional>

#include "cli/commands.h"
#include "sanitizer/journal.h"

namespace lanewise::cli {

class Supervisor {
 public:
  struct Ending {
    sanitizer::Journal journal;
    int status = 0;  // as a shell gives it
    bool was_interrupted = false;
  };

  // It sets the variables that every child shares. Fails if an option is wrong.
  explicit Supervisor(const ReportOptions& options);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const std::filesystem::path& folder() const { return folder_; }
  // Returns once the child and all its descendants have ended. `meanwhile` is called every second.
  Ending run(const std::function<Exit()>& child, const std::function<void()>& meanwhile = {}) const;
  void write_report(std::span<const sanitizer::Finding> findings) const;

 private:
  std::filesystem::path report_;
  std::filesystem::path folder_;
};

void set_variable(const char* name, const std::string& value);

}  // namespace lanewise::cli
