#include "tools/sanitizer/event_collector.h"

#include <cstring>

#include "support/error.h"
#include "tools/journal.h"

namespace lanewise::sanitizer {
namespace {

using Kind = Site::Kind;

uint32_t word_at(const std::byte* address) {
  uint32_t word = 0;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

}  // namespace

EventCollector::Record EventCollector::record_for(const Event& event, const Workgroup& workgroup) const {
  const Site& site = checked_.plan.sites[event.site];
  const auto [offset, element, conflict] = event.operands;
  const size_t cell = size_t{offset} / site.granule * kCellBytes;
  const auto read = [&](Plane plane) {
    const auto index = static_cast<uint32_t>(plane);
    if (site.resource)
      return word_at(workgroup.resources[checked_.plan.first_planes[*site.resource] + index][element].address + cell);
    return index < kSharedPlanes ? word_at(workgroup.memory + site.index + (size_t{index} * site.plane_bytes) + cell)
                                 : workgroup.stamp;
  };
  const bool is_with_read = static_cast<Conflict>(conflict) == Conflict::with_read;
  const uint32_t key = read(is_with_read ? Plane::read_key : Plane::write_key);
  // Another thread may be halfway through updating this shadow memory. The key may then be left over from another
  // shader, and hold a site index that is out of range for this shader.
  const uint32_t other = key::kSite.of(key) < checked_.plan.sites.size() ? key::kSite.of(key) : event.site;
  return {other, key, read(is_with_read ? Plane::read_stamp : Plane::write_stamp)};
}

// Tests whether the earlier access's side has made a release and this side an acquire, in which case no race is
// reported. Nothing checks that both used the same atomic, so this may miss a race.
bool EventCollector::is_synchronized(const Event& event, const Record& other, const Workgroup& workgroup) const {
  const bool has_other_readers = key::kReaderScope.of(other.key) == static_cast<uint32_t>(Scope::device);
  if (other.stamp == workgroup.stamp && !has_other_readers)
    return workgroup.has_acquired[event.invocation] && workgroup.has_released[key::kInvocation.of(other.key)];
  const size_t index = other.stamp - checked_.first_stamp;
  return workgroup.has_acquired_from_others && (has_other_readers || (index < releasers_.size() && releasers_[index]));
}

std::optional<size_t> EventCollector::region_at(uint64_t address, const Site& site) const {
  if (site.is_physical) {
    if (const std::optional<size_t> found = checked_.regions->find_addressable(address, site.bytes)) return found;
  }
  return checked_.regions->find_descriptor(address, site.bytes, [](size_t) { return true; });
}

// Looks up the buffer that holds the event's address, and writes the answer where the shader will read it. Returns
// false if the address is in no buffer and must be reported.
bool EventCollector::admits_address(const Event& event, const Workgroup& workgroup) const {
  const Site& site = checked_.plan.sites[event.site];
  const std::optional<size_t> region = region_at(event.operands[0] | (uint64_t{event.operands[1]} << 32), site);
  RangeCache cache{};
  if (region) {
    const std::span<const std::byte> bytes = (*checked_.regions)[*region].bytes;
    cache = {start_of(bytes), bytes.size(), 1};
    std::memcpy(workgroup.memory + site.index, &cache, sizeof(cache));
  }
  std::memcpy(workgroup.memory + checked_.plan.verdicts + (event.invocation * sizeof(cache.distance)), &cache.distance,
              sizeof(cache.distance));
  return region || !site.is_checked;
}

void EventCollector::note(const Event& event, Workgroup& workgroup) {
  const Kind kind = checked_.plan.sites[event.site].kind;
  const auto scope = static_cast<Scope>(event.operands[0]);
  if (kind == Kind::address && admits_address(event, workgroup)) return;
  if (event.is_of_helper && kind != Kind::loop) return;
  if (kind == Kind::acquire) {
    workgroup.has_acquired[event.invocation] = true;
    workgroup.has_acquired_from_others |= scope == Scope::device;
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (kind == Kind::release) {
    const size_t index = workgroup.stamp - checked_.first_stamp;
    workgroup.has_released[event.invocation] = true;
    releasers_.resize(std::max(releasers_.size(), index + 1));
    if (scope == Scope::device) releasers_[index] = true;
    return;
  }
  // Once a stuck loop has been abandoned, the shader's state is meaningless, so later events are ignored.
  if (is_stuck_) return;
  is_stuck_ = kind == Kind::loop;
  Record other = kind == Kind::access ? record_for(event, workgroup) : Record{};
  if (kind == Kind::access && is_synchronized(event, other, workgroup)) return;
  if (kind == Kind::use) other.site = event.operands[0];
  const EventGroup first{event, workgroup.id, other, 0, groups_.size()};
  ++groups_.try_emplace({event.site, other.site, event.is_defined}, first).first->second.count;
}

std::vector<Finding> EventCollector::findings(bool was_cut_short) const {
  std::vector<const EventGroup*> in_order(groups_.size());
  for (const auto& [sites, group] : groups_) in_order[group.order] = &group;
  Journal folded;
  for (const EventGroup* group : in_order) {
    Finding finding = describe(*group);
    finding.count = group->count;
    finding.is_warning = group->event.is_defined;
    finding.origin = checked_.info.origin_of(finding.error.place);
    folded.add(finding);
  }
  if (was_cut_short && !is_stuck_) {
    const std::string text = fmt::format("the dispatch took over {} s, though no one loop did", checked_.time_limit);
    folded.add(checked_.info.finding(Bug::timeout, {}, text, checked_.command));
  }
  return folded.findings;
}

}  // namespace lanewise::sanitizer
