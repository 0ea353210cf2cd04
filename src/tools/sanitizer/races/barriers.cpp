#include "tools/sanitizer/races/barriers.h"

#include <fmt/format.h>

namespace lanewise::sanitizer {
namespace {

Finding describe_divergence(const Describer& describer, const EventGroup& group) {
  const auto [other, absent, unused] = group.event.operands;
  const std::string text = fmt::format("{} waits here, but invocation {} does not", describer.who(group), absent);
  Finding finding{Bug::divergent_barrier, describer.remark(group.event.site, text)};
  if (other != 0) finding.notes.push_back(describer.remark(other, "that one waits here"));
  return finding;
}

}  // namespace

constinit const SiteKind kBarrier{.describe = describe_divergence};

BarrierWatcher::BarrierWatcher(const Describer& describer, HappensBefore& order,
                               std::function<void(const Event&)> report)
    : order_(order),
      report_(std::move(report)),
      invocations_(describer.module.interface.invocations()),
      size_(describer.subgroup_size) {
  if (describer.plan.barriers.empty()) return;
  waiting_at_.resize(invocations_);
  waiting_in_subgroups_.resize(divide_up(invocations_, size_));
}

void BarrierWatcher::start_workgroup() {
  arrivals_ = 0;
  has_diverged_ = false;
  if (std::exchange(may_diverge_, false)) std::ranges::fill(waiting_at_, 0);
  for (std::vector<Party>& waiting : waiting_in_subgroups_) waiting.clear();
}

void BarrierWatcher::arrive(Record record, const TracedBarrier& barrier) {
  if (barrier.scope == Scope::subgroup) {
    record.for_each_lane([&](uint32_t lane) {
      const uint32_t subgroup = record.invocation(lane) >> trailing_zeros(size_);
      waiting_in_subgroups_[subgroup].emplace_back(record.invocation(lane));
      if (waiting_in_subgroups_[subgroup].size() == size_of(subgroup)) open_for_subgroup(subgroup, barrier);
    });
    return;
  }
  if (!barrier.is_uniform) {
    may_diverge_ = true;
    for_each_run_of_bits(record.active(), [&](uint32_t lane, uint32_t count) {
      std::fill_n(&waiting_at_[record.invocation(lane)], count, barrier.site);
    });
  }
  arrivals_ += std::popcount(record.active());
  if (arrivals_ >= invocations_) open_for_workgroup(barrier);
}

void BarrierWatcher::depart(Record record, const TracedBarrier& barrier) {
  if (barrier.scope != Scope::subgroup) {
    if (waiting_at_[record.invocation(record.first_active_lane())] != 0) open_for_workgroup(barrier);
    return;
  }
  const uint32_t last = record.invocation(record.last_active_lane()) / size_;
  for (uint32_t subgroup = record.invocation(record.first_active_lane()) / size_; subgroup <= last; ++subgroup) {
    if (!waiting_in_subgroups_[subgroup].empty()) open_for_subgroup(subgroup, barrier);
  }
}

// Once invocations have parted, every later barrier may be out of step as well, so only the first is reported.
void BarrierWatcher::check_for_divergence() {
  const auto present = std::ranges::find_if(waiting_at_, [](uint32_t site) { return site != 0; });
  const auto absent = std::ranges::find_if(waiting_at_, [&](uint32_t site) { return site != *present; });
  if (absent != waiting_at_.end() && !std::exchange(has_diverged_, true)) {
    report_({.site = *present,
             .invocation = static_cast<uint32_t>(present - waiting_at_.begin()),
             .operands = {*absent, static_cast<uint32_t>(absent - waiting_at_.begin())}});
  }
  std::ranges::fill(waiting_at_, 0);
}

// A divergent barrier is taken to order the whole workgroup, so that it is not also reported as many races.
void BarrierWatcher::open_for_workgroup(const TracedBarrier& barrier) {
  if (std::exchange(may_diverge_, false)) check_for_divergence();
  arrivals_ = 0;
  // A barrier that waits for the workgroup may order some memory only within each subgroup.
  if (std::ranges::count(barrier.fence.releases, Scope::subgroup) != 0) {
    for (uint32_t subgroup = 0; subgroup < waiting_in_subgroups_.size(); ++subgroup)
      order_.pass_barrier(std::array{Party::subgroup(subgroup)}, barrier.fence);
  }
  order_.pass_barrier(std::array{Party::workgroup()}, barrier.fence);
}

void BarrierWatcher::open_for_subgroup(uint32_t subgroup, const TracedBarrier& barrier) {
  std::vector<Party>& waiting = waiting_in_subgroups_[subgroup];
  if (waiting.size() == size_of(subgroup)) waiting = {Party::subgroup(subgroup)};
  order_.pass_barrier(waiting, barrier.fence);
  waiting.clear();
}

}  // namespace lanewise::sanitizer
