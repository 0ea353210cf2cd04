#include "cli/checking/summary.h"

#include <fmt/ranges.h>

namespace lanewise::cli {
namespace {

using sanitizer::Coverage;
using Verdict = sanitizer::DispatchOutcome::Verdict;

// Says how the summary counts a dispatch's outcome. The reason is empty for something that was checked.
struct Wording {
  Verdict verdict;
  const char* what;
  const char* why_not;
};

constexpr const char* kComparisons = "results between sizes";
constexpr auto kWordings = std::to_array<Wording>({
    {Verdict::checked, "dispatches", ""},
    {Verdict::same, kComparisons, ""},
    {Verdict::same_on_replay, kComparisons, ""},
    {Verdict::different, kComparisons, ""},
    {Verdict::suppressed, kComparisons, ""},
    {Verdict::may_differ, kComparisons, "some of them may rightly differ"},
    {Verdict::not_compared, kComparisons, "there was nothing like them to compare with"},
    {Verdict::size_dependent, kComparisons, "the inputs differ"},
    {Verdict::failed, "dispatches", "Lanewise could not check them"},
});

std::string text_of(const Coverage& entry) {
  return entry.count == 0 ? entry.what : fmt::format("{} ({})", entry.what, entry.count);
}

}  // namespace

void Summary::add(const sanitizer::Journal& journal) {
  ++runs_;
  for (const auto& [verdict, what, why_not] : kWordings) {
    const uint64_t count = std::ranges::count(journal.comparisons, verdict, &sanitizer::DispatchOutcome::verdict);
    if (count != 0) add(Coverage{what, why_not, count});
  }
  for (const Coverage& entry : journal.coverage) add(entry);
}

std::vector<std::string> Summary::lines() const {
  std::vector<std::string> checked;
  std::vector<std::string> lines;
  for (const Coverage& entry : totals_.coverage) {
    if (entry.why_not.empty()) {
      checked.push_back(text_of(entry));
    } else {
      lines.push_back(sanitizer::printable(fmt::format("not checked: {}, as {}", text_of(entry), entry.why_not)));
    }
  }
  if (checked.empty()) return lines;
  const std::string runs = runs_ > 1 ? fmt::format(" in {} runs", runs_) : "";
  lines.insert(lines.begin(), sanitizer::printable(fmt::format("checked{}: {}", runs, fmt::join(checked, ", "))));
  return lines;
}

}  // namespace lanewise::cli
