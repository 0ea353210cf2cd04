#pragma once

#include <functional>

#include "tools/sanitizer/check.h"
#include "tools/sanitizer/races/happens_before.h"
#include "tools/sanitizer/record.h"

namespace lanewise::sanitizer {

// An event from a barrier's site says that it is divergent. The operands are the site at which an absent invocation
// waits, or 0 if it waits nowhere, and that invocation.
extern const SiteKind kBarrier;

// Sees which invocations of one thread's workgroup meet at each barrier. It tells HappensBefore, and reports a
// workgroup barrier at which some are missing.
class BarrierWatcher {
 public:
  BarrierWatcher(const Describer& describer, HappensBefore& order, std::function<void(const Event&)> report);

  void start_workgroup();
  void arrive(Record record, const TracedBarrier& barrier);
  // An invocation that leaves a barrier shows that all who were coming have come.
  void depart(Record record, const TracedBarrier& barrier);

 private:
  void open_for_workgroup(const TracedBarrier& barrier);
  void open_for_subgroup(uint32_t subgroup, const TracedBarrier& barrier);
  void check_for_divergence();
  uint32_t size_of(uint32_t subgroup) const { return std::min(size_, invocations_ - (subgroup * size_)); }

  HappensBefore& order_;
  std::function<void(const Event&)> report_;
  uint32_t invocations_;
  uint32_t size_;

  uint32_t arrivals_ = 0;
  bool may_diverge_ = false;  // Some have arrived at a barrier that is not known to be uniform.
  bool has_diverged_ = false;
  std::vector<uint32_t> waiting_at_;  // This has the site of such a barrier for each invocation, or 0.
  std::vector<std::vector<Party>> waiting_in_subgroups_;
};

}  // namespace lanewise::sanitizer
