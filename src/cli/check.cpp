// lanewise check

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "cli/array.h"
#include "cli/supervisor.h"
#include "support/error.h"
#include "support/files.h"

namespace lanewise::cli {
namespace {

using sanitizer::Comparison;
using Verdict = Comparison::Verdict;

constexpr std::string_view kRow = "{:>4}  {:<36}  {}\n";
constexpr uint32_t kSecondsBetweenLines = 10;
constexpr size_t kLongestErrors = 2000;

// The first is the one that the others are compared with.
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
  std::set<std::string_view> kinds;
  for (const sanitizer::Finding& finding : journal.findings) kinds.insert(name_of(finding.bug));
  return kinds.empty() ? "none" : fmt::format("{}: {}", journal.findings.size(), fmt::join(kinds, ", "));
}

class Sweep {
 public:
  explicit Sweep(const CheckOptions& options)
      : options_(options), sizes_(sizes_in(options.sizes)), supervisor_(options) {}

  Exit run() {
    for (const uint32_t size : sizes_) {
      const Supervisor::Ending ending = run_at(size);
      if (ending.was_interrupted) return Exit::failed;
      if (size == sizes_[0]) {
        if (refuses(ending)) return Exit::bad_input;
        write_standard_output(fmt::format(kRow, "size", "findings", "results"));
      }
      write_standard_output(fmt::format(kRow, size, kinds_in(ending.journal), results_of(ending, size)));
      for (const sanitizer::Finding& finding : ending.journal.findings) {
        all_.add(finding);
        sizes_by_finding_[finding.identity()].insert(size);
      }
    }
    for (sanitizer::Finding& finding : all_.findings) {
      const std::set<uint32_t>& sizes = sizes_by_finding_.at(finding.identity());
      finding.error.text += fmt::format("; at size{} {}", sizes.size() > 1 ? "s" : "", fmt::join(sizes, ", "));
      fmt::print(stderr, "\n{}\n", finding.text());
    }
    if (!remarks_.empty()) write_standard_output("\n" + remarks_);
    supervisor_.write_report(all_.findings);
    return has_failed_ || !all_.findings.empty() ? Exit::failed : Exit::success;
  }

 private:
  std::filesystem::path errors() const { return supervisor_.folder() / "errors"; }

  // One thread, so that atomics come in the same order each time.
  Exit become_child(uint32_t size) const {
    set_variable("LANEWISE_SUBGROUP_SIZE", fmt::to_string(size));
    set_variable("LANEWISE_SWEEP", size == sizes_[0] ? "first" : options_.tolerance);
    set_variable("LANEWISE_THREADS", "1");
    redirect(STDIN_FILENO, "/dev/null");
    redirect(STDOUT_FILENO, "/dev/null");
    redirect(STDERR_FILENO, errors());
    if (options_.command.empty()) return cli::run(options_.run);
    use_lanewise_drivers();
    become(options_.command);
  }

  Supervisor::Ending run_at(uint32_t size) const {
    uint32_t seconds = 0;
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const auto show_progress = [&] {
      if (++seconds % kSecondsBetweenLines != 0 && !is_terminal) return;
      const auto entries = std::ranges::count(read_file(supervisor_.folder() / "journal"), '\n');
      fmt::print(stderr, "size {}: {} s, about {} dispatches{}", size, seconds, entries, is_terminal ? '\r' : '\n');
    };
    Supervisor::Ending ending = supervisor_.run([&] { return become_child(size); }, show_progress);
    if (is_terminal && seconds != 0) fmt::print(stderr, "\x1b[K");
    return ending;
  }

  // The shader, its options or the program's name are wrong.
  bool refuses(const Supervisor::Ending& ending) const {
    const std::string text = read_file(errors());
    const bool is_refused = ending.status == static_cast<int>(Exit::bad_input) && ending.journal.comparisons.empty();
    if (is_refused) fmt::print(stderr, "{}", text);
    return is_refused;
  }

  std::string results_of(const Supervisor::Ending& ending, uint32_t size) {
    const std::vector<Comparison>& all = ending.journal.comparisons;
    std::vector<std::string> parts;
    const auto tally = [&](Verdict verdict, const std::string& words) {
      const auto first = std::ranges::find(all, verdict, &Comparison::verdict);
      if (first == all.end()) return;
      const auto count = std::ranges::count(all, verdict, &Comparison::verdict);
      parts.push_back(all.size() == 1 ? words : fmt::format("{} {}", count, words));
      if (!first->text.empty())
        remarks_ += fmt::format("size {}, {}: {}\n", size, words, sanitizer::printable(first->text));
      has_failed_ |= verdict == Verdict::different;
    };
    tally(Verdict::recorded, "recorded");
    tally(Verdict::same, "same");
    tally(Verdict::different, fmt::format("different from size {}", sizes_[0]));
    tally(Verdict::not_compared, "not compared");
    if (all.empty()) parts.emplace_back("no dispatch finished");
    if (ending.status != 0) {
      const std::string text = read_file(errors());
      parts.push_back(fmt::format("exit status {}", ending.status));
      if (!text.empty())
        remarks_ += fmt::format("size {} ended with:\n{}", size,
                                text.substr(text.size() - std::min(text.size(), kLongestErrors)));
    }
    has_failed_ |= ending.status != 0 || all.empty();
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  const CheckOptions& options_;
  std::vector<uint32_t> sizes_;
  Supervisor supervisor_;
  sanitizer::Journal all_;
  std::map<std::string, std::set<uint32_t>> sizes_by_finding_;
  std::string remarks_;
  bool has_failed_ = false;
};

}  // namespace

Exit check(const CheckOptions& options) {
  if (options.command.empty() == options.run.shader.empty()) fail("check needs a shader, or -- and a program after it");
  parse_amount(options.tolerance, "--tolerance");
  if (!options.run.target.empty()) {
    parse_engine(options.run.target, "--target");
    set_variable("LANEWISE_TARGET", options.run.target);
  }
  return Sweep(options).run();
}

}  // namespace lanewise::cli
