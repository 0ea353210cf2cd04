#include "cli/checking/report.h"

#include <unistd.h>

#include <system_error>

#include "cli/checking/sarif.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

// Fails if the report's file cannot be written. This is checked before the run starts, because the run may be long.
void check_can_write(const std::filesystem::path& report) {
  const std::filesystem::path folder = std::filesystem::absolute(report).parent_path();
  if (!std::filesystem::is_directory(folder)) fail("{}: its folder does not exist", report.string());
  if (std::filesystem::is_directory(report)) fail("{}: it is a folder", report.string());
  if (access((std::filesystem::exists(report) ? report : folder).c_str(), W_OK) != 0)
    fail("{}: cannot write: {}", report.string(), std::generic_category().message(errno));
}

}  // namespace

bool Report::has_errors() const {
  return !std::ranges::all_of(findings, &sanitizer::Finding::is_warning) ||
         !std::ranges::all_of(problems, &Problem::is_warning);
}

bool Report::has_warnings() const {
  return std::ranges::any_of(findings, &sanitizer::Finding::is_warning) ||
         std::ranges::any_of(problems, &Problem::is_warning);
}

Exit with_report(const ReportOptions& options, const std::string& subject,
                 const std::function<Exit(Report&)>& command) {
  if (!options.report.empty()) check_can_write(options.report);
  Report report;
  const int status = status_of([&] {
    try {
      return command(report);
    } catch (const std::exception& error) {
      report.problems.push_back({Problem::Kind::incomplete, error.what(), subject});
      throw;
    }
  });
  if (!options.report.empty()) write_files(std::array{OutputFile{options.report, sarif_of(report)}});
  return static_cast<Exit>(status);
}

}  // namespace lanewise::cli
