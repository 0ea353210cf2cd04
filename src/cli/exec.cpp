// Implements `lanewise exec`, which runs a program with Lanewise as its only Vulkan and OpenCL driver.

#include <unistd.h>

#include <system_error>

#include "cli/checking/summary.h"
#include "cli/checking/supervisor.h"
#include "cli/checking/watcher.h"
#include "runtime/driver_environment.h"
#include "runtime/host.h"
#include "support/error.h"

namespace lanewise::cli {
namespace {

// The driver printed each finding when it first occurred, but the totals are known only once the program has ended.
void print_totals(std::span<const sanitizer::Finding> findings) {
  if (findings.empty()) return;
  log(fmt::format("{} finding{}", findings.size(), findings.size() > 1 ? "s" : ""));
  for (const sanitizer::Finding& it : findings) {
    fmt::print(stderr, "{:>12} x {} at {}{}\n", it.count, name_of(it.bug), sanitizer::printable(it.error.place.label()),
               it.is_warning ? " (warning)" : "");
  }
}

Exit exec_sanitized(const ExecOptions& options, Report& report) {
  const std::string& program = options.command[0];
  const Supervisor supervisor(options, program);
  const Supervisor::ChildResult result = supervisor.run([&]() -> Exit { exec_program(options.command); });
  report = {result.journal.findings, result.unchecked};
  if (result.status == 0 && result.journal.comparisons.empty() && result.unchecked.empty())
    report.problems.push_back({Problem::Kind::nothing_checked, nothing_was_checked(program), program, true});
  print_totals(report.findings);
  Summary summary;
  summary.add(result.journal);
  for (const std::string& line : summary.lines()) log(line);
  for (const Problem& problem : report.problems) log(sanitizer::printable(problem.text));
  const Exit status = supervisor.fails(report) ? Exit::failed : static_cast<Exit>(result.status);
  if (result.was_interrupted) report.problems.push_back({Problem::Kind::incomplete, "it was interrupted", program});
  if (result.status != 0)
    report.problems.push_back({Problem::Kind::program_failed, fmt::format("exit status {}", result.status), program});
  return status;
}

}  // namespace

void use_lanewise_drivers() {
  for (const auto& [name, value] : driver_environment()) {
    if (value) {
      set_variable(name.c_str(), *value);
    } else {
      unsetenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): there is one thread
    }
  }
}

void exec_program(std::vector<std::string> command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  fail("{}: cannot run: {}", command[0], std::generic_category().message(errno));
}

Exit exec(const ExecOptions& options) {
  if (options.command.empty()) fail("exec needs -- and a program after it");
  use_lanewise_drivers();
  if (!options.subgroup_size.empty()) {
    parse_subgroup_size(options.subgroup_size, "--subgroup-size");
    set_variable("LANEWISE_SUBGROUP_SIZE", options.subgroup_size);
  }
  if (!options.target.empty()) {
    parse_engine(options.target, "--target");
    set_variable("LANEWISE_TARGET", options.target);
  }
  if (Settings::from_environment().sanitizer || options.sanitizes)
    return with_report(options, options.command[0], [&](Report& report) { return exec_sanitized(options, report); });
  if (!options.report.empty() || !options.suppressions.empty() || !options.time_limit.empty() || options.is_strict)
    fail("--report, --suppress, --strict and --timeout need --sanitize");
  // If this command runs under another `lanewise exec`, tell the outer one that Lanewise was used. Otherwise both would
  // warn about a program that never uses it.
  note_use(Settings::from_environment());
  watch_for_use(options.command[0]);
  try {
    // The program takes this process's place, so its exit status and signals need no passing on.
    exec_program(options.command);
  } catch (const InputError&) {
    // The error already says that the program did not run. Reporting Lanewise as used stops the process that
    // watch_for_use() started from adding its own warning.
    note_use(Settings::from_environment());
    throw;
  }
}

}  // namespace lanewise::cli
