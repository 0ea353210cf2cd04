#include "tools/sanitizer/event_collector.h"

#include "tools/journal.h"

namespace lanewise::sanitizer {

void EventCollector::count(auto& indices, const auto& key, const auto& first) {
  if (is_stuck_) return;
  const auto [entry, is_new] = indices.try_emplace(key, groups_.size());
  if (is_new) groups_.push_back({first});
  ++groups_[entry->second].count;
}

void EventCollector::add(const Event& event, const WorkgroupId& workgroup) {
  const SiteKind& kind = *describer_.site(event.site).kind;
  if (event.is_of_helper && !kind.is_fatal) return;
  const std::scoped_lock lock(mutex_);
  count(events_, std::tuple(event.site, kind.names_other_site ? event.operands[0] : 0, event.is_defined),
        EventGroup{event, workgroup});
  is_stuck_ |= kind.is_fatal;
}

void EventCollector::add(const Race& race) {
  const std::scoped_lock lock(mutex_);
  count(races_, std::tuple(race.later.access, race.earlier.access, race.has_equal_values), race);
}

// Tests whether another event says more about the access at this site. A kernel's subscripts are instructions of their
// own, so only their line ties them to their access.
bool EventCollector::has_strayed_farther(const Site& site) const {
  const bool is_by_line = describer_.module.interface.stage == Stage::kernel && site.location.line != 0;
  return site.kind->stray != Stray::none && std::ranges::any_of(events_, [&](const auto& entry) {
           const Site& other = describer_.site(std::get<0>(entry.first));
           Location place = other.location;
           if (is_by_line) place.offset = site.location.offset;
           return other.kind->stray > site.kind->stray && place == site.location;
         });
}

std::vector<Finding> EventCollector::findings(const DispatchMemory& memory) const {
  Journal folded;
  for (const auto& [first, count] : groups_) {
    const auto* events = std::get_if<EventGroup>(&first);
    if (events != nullptr && has_strayed_farther(describer_.site(events->event.site))) continue;
    Finding finding = events != nullptr ? describer_.site(events->event.site).kind->describe(describer_, *events)
                                        : describe(std::get<Race>(first), describer_, memory);
    finding.count = count;
    finding.is_warning |= events != nullptr && events->event.is_defined;
    finding.origin = describer_.info.origin_of(finding.error.place);
    folded.add(finding);
  }
  return folded.findings;
}

}  // namespace lanewise::sanitizer
