// Implements `lanewise check`, which runs a shader or a program under the sanitizer at each subgroup size.

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "cli/checking/supervisor.h"
#include "cli/data/array.h"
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
std::vector<uint32_t> sizes_in(const std::string& text) {
  std::vector<uint32_t> sizes;
  for (const std::string_view field : split(text, ',')) {
    const uint32_t size = parse_subgroup_size(field, "a size in --sizes");
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
  if (sizes.empty()) fail("--sizes is empty");
  return sizes;
}

void redirect(int stream, const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  if (file < 0 || dup2(file, stream) < 0) fail("{}: cannot open it", path.string());
  close(file);
}

std::string kinds_in(const sanitizer::Journal& journal) {
  std::set<std::string> kinds;
  for (const sanitizer::Finding& finding : journal.findings)
    kinds.insert(fmt::format("{}{}", name_of(finding.bug), finding.is_warning ? " (warning)" : ""));
  if (!kinds.empty()) return fmt::format("{}: {}", journal.findings.size(), fmt::join(kinds, ", "));
  return journal.comparisons.empty() || journal.is_incomplete ? "not checked" : "none";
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
        sizes_(sizes_in(options.sizes)),
        supervisor_(options, subject_),
        report_(report) {}

  Exit run() {
    for (const uint32_t size : sizes_) {
      const Supervisor::ChildResult result = run_at(size);
      add_findings(result.journal, size);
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
    if (!remarks_.empty()) write_standard_output("\n" + remarks_);
    return supervisor_.fails(report_) ? Exit::failed : Exit::success;
  }

 private:
  std::filesystem::path errors() const { return supervisor_.folder() / "errors"; }

  // Sets up the forked child and runs the shader or the program in it. It gets one thread, so that its atomics happen
  // in the same order in every run.
  Exit become_child(uint32_t size) const {
    set_variable("LANEWISE_SUBGROUP_SIZE", fmt::to_string(size));
    set_variable("LANEWISE_SWEEP", sizes_.size() == 1 ? "only" : (size == sizes_[0] ? "first" : options_.tolerance));
    set_variable("LANEWISE_THREADS", "1");
    redirect(STDIN_FILENO, "/dev/null");
    redirect(STDOUT_FILENO, "/dev/null");
    redirect(STDERR_FILENO, errors());
    if (options_.command.empty()) return cli::run(options_.run);
    use_lanewise_drivers();
    // A program may copy uninitialised padding into its buffers. This setting makes glibc's malloc return zeroed
    // memory, so that the padding is the same in every run.
    if (sizes_.size() > 1) setenv("MALLOC_PERTURB_", "255", 0);  // NOLINT(concurrency-mt-unsafe): there is one thread
    exec_program(options_.command);
  }

  Supervisor::ChildResult run_at(uint32_t size) const {
    uint32_t seconds = 0;
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const auto show_progress = [&] {
      if (++seconds % kSecondsBetweenLines != 0 && !is_terminal) return;
      std::ifstream journal(supervisor_.folder() / "journal");
      const auto entries = std::count(std::istreambuf_iterator(journal.ignore()), {}, '\n');
      fmt::print(stderr, "size {}: {} s, about {} dispatches{}", size, seconds, entries, is_terminal ? '\r' : '\n');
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

  void add_findings(const sanitizer::Journal& journal, uint32_t size) {
    for (const sanitizer::Finding& finding : journal.findings) {
      all_.add(finding);
      sizes_by_finding_[finding.identity()].insert(size);
    }
    report_.findings = all_.findings;
    for (sanitizer::Finding& finding : report_.findings) {
      const std::set<uint32_t>& sizes = sizes_by_finding_.at(finding.identity());
      finding.error.text += fmt::format("; at size{} {}", sizes.size() > 1 ? "s" : "", fmt::join(sizes, ", "));
    }
  }

  void add_problem(const Problem& problem) {
    if (std::ranges::count(report_.problems, problem.text, &Problem::text) != 0) return;
    remarks_ += sanitizer::printable(problem.text) + '\n';
    report_.problems.push_back(problem);
  }

  // Counts the outcomes of one run's dispatches and draws, for the table's last column.
  std::vector<std::string> tally(std::span<const DispatchOutcome> all, uint32_t size) {
    const std::map<Verdict, std::string> words = {
        {Verdict::recorded, "recorded"},
        {Verdict::same, "same"},
        {Verdict::different, fmt::format("different from size {}", sizes_[0])},
        {Verdict::not_compared, "not compared"},
        {Verdict::checked, "not compared"},
        {Verdict::drawn, "draws not compared"},
        {Verdict::failed, "not checked"}};
    const auto dispatches =
        std::ranges::count_if(all, [](const DispatchOutcome& it) { return it.verdict != Verdict::drawn; });
    std::vector<std::string> parts;
    for (const auto& [verdict, word] : words) {
      const auto first = std::ranges::find(all, verdict, &DispatchOutcome::verdict);
      if (first == all.end()) continue;
      verdicts_.insert(verdict);
      const auto count = std::ranges::count(all, verdict, &DispatchOutcome::verdict);
      parts.push_back(dispatches == 1 || verdict == Verdict::drawn ? word : fmt::format("{} {}", count, word));
      const std::string remark = fmt::format("size {}, {}: {}", size, word, first->text);
      if (verdict == Verdict::different) add_problem({Problem::Kind::different_results, remark, first->file});
      if (verdict == Verdict::not_compared) remarks_ += sanitizer::printable(remark) + '\n';
    }
    return parts;
  }

  std::string results_of(const Supervisor::ChildResult& result, uint32_t size) {
    std::vector<std::string> parts = tally(result.journal.comparisons, size);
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
    const bool has_dispatches = verdicts_.contains(Verdict::recorded) || verdicts_.contains(Verdict::not_compared);
    if (has_dispatches && !verdicts_.contains(Verdict::same) && !report_.has_errors())
      add_problem({Problem::Kind::nothing_compared, kNothingCompared, subject_});
  }

  const CheckOptions& options_;
  std::string subject_;
  std::vector<uint32_t> sizes_;
  Supervisor supervisor_;
  Report& report_;
  sanitizer::Journal all_;
  std::map<std::string, std::set<uint32_t>> sizes_by_finding_;
  std::set<Verdict> verdicts_;
  std::string remarks_;
};

}  // namespace

Exit check(const CheckOptions& options) {
  if (options.command.empty() == options.run.shader.empty()) fail("check needs a shader, or -- and a program after it");
  return with_report(options, subject_of(options), [&](Report& report) {
    parse_amount(options.tolerance, "--tolerance");
    if (!options.run.target.empty()) {
      parse_engine(options.run.target, "--target");
      set_variable("LANEWISE_TARGET", options.run.target);
    }
    return Sweep(options, report).run();
  });
}

}  // namespace lanewise::cli
