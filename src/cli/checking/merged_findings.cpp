#include "cli/checking/merged_findings.h"

#include <fmt/ranges.h>

namespace lanewise::cli {
namespace {

using sanitizer::Bug;
using sanitizer::Finding;

// The sweep reports after the sanitizer has finished with the dispatch.
bool is_of_sweep(const Finding& finding) {
  return finding.bug == Bug::different_results || finding.bug == Bug::schedule_dependence;
}

}  // namespace

void MergedFindings::add(const sanitizer::Journal& journal, uint32_t size) {
  ++runs_;
  for (size_t i = 0; i < journal.findings.size(); ++i) {
    const Finding& finding = journal.findings[i];
    const uint64_t before = journal.dispatches_before[i];
    const uint64_t dispatch = is_of_sweep(finding) && before != 0 ? before - 1 : before;
    const auto [known, is_new] = by_identity_.try_emplace(finding.identity(), entries_.size());
    if (is_new) entries_.push_back({finding, {}, dispatch});
    Entry& entry = entries_[known->second];
    if (!is_new) entry.finding.count += finding.count;
    entry.sizes.insert(size);
    entry.dispatch = std::min(entry.dispatch, dispatch);
  }
}

// A finding that occurs at every size does not come from a difference between sizes. Within one dispatch, only a wrong
// address is taken to follow from one, and only if it comes after the place where the values start to differ.
bool MergedFindings::may_follow(const Entry& entry, const Entry& difference) const {
  if (entry.sizes.size() == runs_ || entry.finding.bug == Bug::schedule_dependence) return false;
  if (entry.dispatch != difference.dispatch) return entry.dispatch > difference.dispatch;
  const bool has_wrong_address = entry.finding.bug == Bug::data_race || entry.finding.bug == Bug::out_of_bounds;
  if (!has_wrong_address || difference.finding.notes.empty()) return false;
  const Place& start = difference.finding.notes.back().place;
  const Place& own = entry.finding.error.place;
  return start.file == own.file &&
         std::pair(start.line, start.line == 0 ? start.byte : 0) < std::pair(own.line, own.line == 0 ? own.byte : 0);
}

std::vector<Finding> MergedFindings::in_order() const {
  const Entry* first_difference = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.finding.bug != Bug::different_results || entry.finding.is_warning) continue;
    if (first_difference == nullptr || entry.dispatch < first_difference->dispatch) first_difference = &entry;
  }
  enum class Rank : uint8_t { cause, difference, effect };
  std::multimap<std::pair<uint64_t, Rank>, Finding> sorted;
  for (const Entry& entry : entries_) {
    Finding finding = entry.finding;
    finding.error.text +=
        fmt::format("; at size{} {}", entry.sizes.size() > 1 ? "s" : "", fmt::join(entry.sizes, ", "));
    Rank rank = is_of_sweep(finding) ? Rank::difference : Rank::cause;
    if (first_difference != nullptr && may_follow(entry, *first_difference)) {
      rank = Rank::effect;
      finding.error.text +=
          "; it may only follow from the different results at " + first_difference->finding.error.place.label();
    }
    sorted.emplace(std::pair(entry.dispatch, rank), std::move(finding));
  }
  const auto findings = std::views::values(sorted);
  return {findings.begin(), findings.end()};
}

}  // namespace lanewise::cli
