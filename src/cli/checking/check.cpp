// Implements `lanewise check`, which runs a shader or a program under the sanitizer at each subgroup size.

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "cli/checking/merged_findings.h"
#include "cli/checking/summary.h"
#include "cli/checking/supervisor.h"
#include "cli/data/array.h"
#include "runtime/seeds.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

using sanitizer::DispatchOutcome;
using Verdict = DispatchOutcome::Verdict;

constexpr std::string_view kRow = "{:>4}  {:<36}  {}\n";
constexpr uint32_t kSecondsBetweenLines = 10;
constexpr size_t kLongestErrors = 2000;
constexpr const char* kNothingCompared =
    "no dispatch could be compared, so a result that depends on the subgroup size would have been missed. Give the "
    "program the same input in every run, with fixed seeds; or, if it is meant to depend on the size, check each size "
    "alone with --sizes N";

// Parses --sizes and keeps their order, because the other sizes are compared with the first.
std::vector<uint32_t> sizes_in(const CheckOptions& options) {
  if (!options.run.subgroup_size.empty()) return {parse_subgroup_size(options.run.subgroup_size, "--subgroup-size")};
  std::vector<uint32_t> sizes;
  for (const std::string_view field : split(options.sizes, ',')) {
    const uint32_t size = parse_subgroup_size(field, "a size in --sizes");
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
  if (sizes.empty()) fail("--sizes is empty");
  return sizes;
}

bool has_outputs(const RunOptions& options) {
  return !options.outputs.empty() || options.prints_profile || !options.profile_page.empty();
}

RunOptions without_outputs(RunOptions options) {
  options.outputs.clear();
  options.prints_profile = false;
  options.profile_page.clear();
  return options;
}

void redirect(int stream, const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  if (file < 0 || dup2(file, stream) < 0) fail("{}: cannot open it", path.string());
  close(file);
}

size_t count_of(Verdict verdict, const sanitizer::Journal& journal) {
  return std::ranges::count(journal.comparisons, verdict, &DispatchOutcome::verdict);
}

// Different results are left out, since the table's last column shows them.
std::string kinds_in(const sanitizer::Journal& journal) {
  std::set<std::string> kinds;
  size_t count = 0;
  for (const sanitizer::Finding& finding : journal.findings) {
    if (finding.bug == sanitizer::Bug::different_results) continue;
    kinds.insert(fmt::format("{}{}", name_of(finding.bug), finding.is_warning ? " (warning)" : ""));
    ++count;
  }
  if (count != 0) return fmt::format("{}: {}", count, fmt::join(kinds, ", "));
  if (journal.is_incomplete || count_of(Verdict::checked, journal) + count_of(Verdict::drawn, journal) == 0)
    return "not checked";
  return count_of(Verdict::failed, journal) != 0 ? "not all checked" : "none";
}

// Says how the table's last column counts the dispatches that have some verdicts.
struct Tally {
  std::string words;
  std::set<Verdict> verdicts;
};

std::vector<Tally> tallies_for(std::span<const uint32_t> sizes) {
  using enum Verdict;
  // With several sizes, the sweep gives its own verdict on each dispatch that the sanitizer has checked.
  return {{"recorded", {recorded}},
          {"same", {same}},
          {"same on its own inputs", {same_on_replay}},
          {fmt::format("different from size {}", sizes[0]), {different}},
          {"different, but suppressed", {suppressed}},
          {"not compared", sizes.size() == 1 ? std::set{checked} : std::set{not_compared, may_differ, size_dependent}},
          {"not checked", {failed}}};
}

std::string subject_of(const CheckOptions& options) {
  return options.command.empty() ? options.run.shader : options.command[0];
}

// Runs the shader or the program in a child process once for each size, and prints a row of the table for each run.
class Sweep {
 public:
  Sweep(const CheckOptions& options, Report& report)
      : options_(options),
        subject_(subject_of(options)),
        sizes_(sizes_in(options)),
        supervisor_(options, subject_),
        report_(report) {}

  Exit run() {
    if (has_outputs(options_.run) && !write_outputs()) return Exit::bad_input;
    if (parse_schedules(options_.schedules, "--schedules").empty())
      summary_.add(sanitizer::Coverage{"results under a schedule", "--schedules is none"});
    for (const uint32_t size : sizes_) {
      const Supervisor::ChildResult result = run_at(size);
      findings_.add(result.journal, size);
      report_.findings = findings_.in_order();
      summary_.add(result.journal);
      if (result.was_interrupted) {
        add_problem({Problem::Kind::incomplete, fmt::format("the check was interrupted at size {}", size), subject_});
        break;
      }
      if (size == sizes_[0]) {
        if (refuses(result)) return Exit::bad_input;
        write_standard_output(fmt::format(kRow, "size", "findings", "results"));
      }
      write_standard_output(fmt::format(kRow, size, kinds_in(result.journal), results_of(result, size)));
      // Without all of the first run's results, the others could only mislead.
      if (size == sizes_[0] && !result.unchecked.empty()) break;
    }
    for (const sanitizer::Finding& finding : report_.findings) fmt::print(stderr, "\n{}\n", finding.text());
    remark_on_whole();
    for (const std::string& line : summary_.lines()) remarks_ += line + '\n';
    if (!remarks_.empty()) write_standard_output("\n" + remarks_);
    return supervisor_.fails(report_) ? Exit::failed : Exit::success;
  }

 private:
  std::filesystem::path errors() const { return supervisor_.folder() / "errors"; }

  // Sets up the forked child. It gets one thread, so that its atomics happen in the same order in every run.
  void prepare_child(uint32_t size, const char* run, const std::string& schedules) const {
    set_variable("LANEWISE_SUBGROUP_SIZE", fmt::to_string(size));
    set_variable("LANEWISE_SWEEP", run);
    set_variable("LANEWISE_SWEEP_TOLERANCE", options_.tolerance);
    set_variable("LANEWISE_SWEEP_SCHEDULES", schedules);
    set_variable("LANEWISE_THREADS", "1");
    redirect(STDIN_FILENO, "/dev/null");
    redirect(STDERR_FILENO, errors());
  }

  // The outputs and the profile come from a run of their own at the first size, because a profile changes the shader.
  // Returns false if the input was refused.
  bool write_outputs() {
    const Supervisor::ChildResult result = supervisor_.run([&] {
      prepare_child(sizes_[0], "only", "none");
      return cli::run(options_.run);
    });
    if (result.status == 0 && !result.was_interrupted) return true;
    const std::string text = read_file(errors());
    fmt::print(stderr, "{}", text);
    report_.problems.push_back({Problem::Kind::incomplete, "the outputs were not written\n" + end_of(text), subject_});
    return result.status != static_cast<int>(Exit::bad_input) && !result.was_interrupted;
  }

  Exit become_child(uint32_t size) const {
    prepare_child(size, sizes_.size() == 1 ? "only" : (size == sizes_[0] ? "first" : "later"), options_.schedules);
    redirect(STDOUT_FILENO, "/dev/null");
    if (options_.command.empty()) return cli::run(without_outputs(options_.run));
    use_lanewise_drivers();
    // A program may copy uninitialised padding into its buffers. This setting makes glibc's malloc return zeroed
    // memory, so that the padding is the same in every run.
    if (sizes_.size() > 1) setenv("MALLOC_PERTURB_", "255", 0);  // NOLINT(concurrency-mt-unsafe): there is one thread
    exec_program(options_.command);
  }

  Supervisor::ChildResult run_at(uint32_t size) const {
    uint32_t seconds = 0;
    sanitizer::JournalReader progress(supervisor_.folder() / "journal");
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const auto show_progress = [&] {
      if (++seconds % kSecondsBetweenLines != 0 && !is_terminal) return;
      fmt::print(stderr, "size {}: {} s, {} dispatches{}", size, seconds, progress.dispatches(),
                 is_terminal ? '\r' : '\n');
    };
    Supervisor::ChildResult result = supervisor_.run([&] { return become_child(size); }, show_progress);
    if (is_terminal && seconds != 0) fmt::print(stderr, "\x1b[K");
    return result;
  }

  // Tests whether the run ended because the shader, its options or the program's name is wrong. If so, this passes on
  // the child's message.
  bool refuses(const Supervisor::ChildResult& result) {
    const auto has_failed = [](const DispatchOutcome& it) { return it.verdict == Verdict::failed; };
    if (result.status != static_cast<int>(Exit::bad_input) || result.journal.is_incomplete ||
        !std::ranges::all_of(result.journal.comparisons, has_failed)) {
      return false;
    }
    const std::string text = read_file(errors());
    if (text.empty()) return false;
    fmt::print(stderr, "{}", text);
    report_.problems.push_back({Problem::Kind::incomplete, end_of(text), subject_});
    return true;
  }

  static std::string end_of(const std::string& text) {
    return text.substr(text.size() - std::min(text.size(), kLongestErrors));
  }

  void add_problem(const Problem& problem) {
    if (std::ranges::count(report_.problems, problem.text, &Problem::text) != 0) return;
    remarks_ += sanitizer::printable(problem.text) + '\n';
    report_.problems.push_back(problem);
  }

  // Counts the outcomes of one run's dispatches and draws, for the table's last column. The first of each verdict is
  // explained below the table.
  std::vector<std::string> tally(const sanitizer::Journal& journal, uint32_t size) {
    const bool has_one_dispatch = count_of(Verdict::checked, journal) <= 1;
    std::vector<std::string> parts;
    for (const auto& [words, verdicts] : tallies_for(sizes_)) {
      size_t count = 0;
      for (const Verdict verdict : verdicts) {
        const auto first = std::ranges::find(journal.comparisons, verdict, &DispatchOutcome::verdict);
        if (first == journal.comparisons.end()) continue;
        count += count_of(verdict, journal);
        verdicts_.insert(verdict);
        if (!first->text.empty() && verdict != Verdict::failed)
          remarks_ += sanitizer::printable(fmt::format("size {}, {}: {}", size, words, first->text)) + '\n';
      }
      if (count != 0) parts.push_back(has_one_dispatch && count == 1 ? words : fmt::format("{} {}", count, words));
    }
    if (count_of(Verdict::drawn, journal) != 0) {
      verdicts_.insert(Verdict::drawn);
      parts.emplace_back("draws not compared");
    }
    return parts;
  }

  std::string results_of(const Supervisor::ChildResult& result, uint32_t size) {
    std::vector<std::string> parts = tally(result.journal, size);
    for (const Problem& gap : result.unchecked) add_problem(gap);
    if (parts.empty()) parts.emplace_back(result.unchecked.empty() ? "no dispatch finished" : "lost");
    if (result.status != 0) {
      const std::string text = end_of(read_file(errors()));
      parts.push_back(fmt::format("exit status {}", result.status));
      if (!text.empty())
        remarks_ += fmt::format("size {} ended with:\n{}{}", size, text, text.ends_with('\n') ? "" : "\n");
      report_.problems.push_back(
          {Problem::Kind::program_failed, fmt::format("size {}: {}\n{}", size, parts.back(), text), subject_});
    } else if (result.journal.comparisons.empty() && result.unchecked.empty()) {
      add_problem({Problem::Kind::nothing_checked, nothing_was_checked(subject_), subject_});
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  void remark_on_whole() {
    if (verdicts_.contains(Verdict::checked)) remarks_ += "results were not compared, as there is only one size\n";
    if (verdicts_.contains(Verdict::drawn)) remarks_ += "draws were checked, but their results were not compared\n";
    const auto has = [&](Verdict verdict) { return verdicts_.contains(verdict); };
    // Agreement on a run's own inputs does not make up for a dispatch whose results on them did depend on the size.
    const bool has_compared = has(Verdict::same) || has(Verdict::may_differ) || has(Verdict::suppressed) ||
                              (has(Verdict::same_on_replay) && !has(Verdict::size_dependent));
    if ((has(Verdict::recorded) || has(Verdict::not_compared)) && !has_compared && !report_.has_errors())
      add_problem({Problem::Kind::nothing_compared, kNothingCompared, subject_});
  }

  const CheckOptions& options_;
  std::string subject_;
  std::vector<uint32_t> sizes_;
  Supervisor supervisor_;
  Report& report_;
  MergedFindings findings_;
  Summary summary_;
  std::set<Verdict> verdicts_;
  std::string remarks_;
};

}  // namespace

Exit check(const CheckOptions& options) {
  if (options.command.empty() == options.run.shader.empty()) fail("check needs a shader, or -- and a program after it");
  return with_report(options, subject_of(options), [&](Report& report) {
    parse_amount(options.tolerance, "--tolerance");
    parse_schedules(options.schedules, "--schedules");
    if (!options.command.empty() && has_outputs(options.run))
      fail("--output and --profile need a shader, not a program");
    if (!options.run.target.empty()) {
      parse_engine(options.run.target, "--target");
      set_variable("LANEWISE_TARGET", options.run.target);
    }
    return Sweep(options, report).run();
  });
}

}  // namespace lanewise::cli
