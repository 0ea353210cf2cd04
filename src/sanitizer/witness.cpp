#include "sanitizer/witness.h"

#include <cstring>

#include "sanitizer/addressables.h"
#include "sanitizer/journal.h"
#include "sanitizer/shadow.h"
#include "support/error.h"

namespace lanewise::sanitizer {
namespace {

using Kind = Site::Kind;

uint32_t word_at(const std::byte* address) {
  uint32_t word = 0;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

}  // namespace

Witness::Witness(const Scene& scene) : scene_(scene) {
  if (std::ranges::count(scene.plan.sites, Kind::address, &Site::kind) == 0) return;
  ranges_ = bound_ranges(scene.module.interface, scene.dispatch.resources);
  std::ranges::copy(addressable_ranges(), std::back_inserter(ranges_));
}

Witness::Record Witness::record_for(const Event& event, const Workgroup& workgroup) const {
  const Site& site = scene_.plan.sites[event.site];
  const auto [cell, element, conflict] = event.operands;
  const auto read = [&, cell = cell, element = element](Plane plane) {
    const auto index = static_cast<uint32_t>(plane);
    if (site.resource)
      return word_at(workgroup.resources[scene_.plan.first_planes[*site.resource] + index][element].address + cell);
    return index < kSharedPlanes ? word_at(workgroup.memory + site.index + (size_t{index} * site.plane_bytes) + cell)
                                 : workgroup.stamp;
  };
  Record record = static_cast<Conflict>(conflict) == Conflict::with_read
                      ? Record{read(Plane::read_site), read(Plane::read_key), read(Plane::read_stamp)}
                      : Record{read(Plane::write_site), read(Plane::write_key), read(Plane::write_stamp)};
  // Another thread may be halfway through the record.
  if (record.site >= scene_.plan.sites.size()) record.site = event.site;
  return record;
}

// Which atomic carried the release to the acquire is not followed, so this errs towards silence.
bool Witness::is_synchronized(const Event& event, const Record& other, const Workgroup& workgroup) const {
  const bool has_other_readers = key::kCrowd.of(other.key) == static_cast<uint32_t>(Scope::device);
  if (other.stamp == workgroup.stamp && !has_other_readers)
    return workgroup.has_acquired[event.invocation] && workgroup.has_released[key::kInvocation.of(other.key)];
  const size_t index = other.stamp - scene_.first_stamp;
  return workgroup.has_acquired_from_others && (has_other_readers || (index < releasers_.size() && releasers_[index]));
}

bool Witness::admits_address(const Event& event, const Workgroup& workgroup) const {
  const Site& site = scene_.plan.sites[event.site];
  const uint64_t address = event.operands[0] | (uint64_t{event.operands[1]} << 32);
  const auto range = std::ranges::find_if(ranges_, [&](const RangeCache& it) {
    return address - it.start < it.size && address - it.start + site.bytes <= it.size;
  });
  const uint32_t verdict = range != ranges_.end() ? 1 : 0;
  std::memcpy(workgroup.memory + scene_.plan.verdicts + (size_t{event.invocation} * kCellBytes), &verdict, kCellBytes);
  if (verdict != 0) std::memcpy(workgroup.memory + site.index, &*range, sizeof(RangeCache));
  return verdict != 0;
}

void Witness::note(const Event& event, Workgroup& workgroup) {
  const Kind kind = scene_.plan.sites[event.site].kind;
  const auto scope = static_cast<Scope>(event.operands[0]);
  if (kind == Kind::address && admits_address(event, workgroup)) return;
  if (kind == Kind::acquire) {
    workgroup.has_acquired[event.invocation] = true;
    workgroup.has_acquired_from_others |= scope == Scope::device;
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (kind == Kind::release) {
    const size_t index = workgroup.stamp - scene_.first_stamp;
    workgroup.has_released[event.invocation] = true;
    releasers_.resize(std::max(releasers_.size(), index + 1));
    if (scope == Scope::device) releasers_[index] = true;
    return;
  }
  // Once lanes are torn out of a loop, what follows means nothing.
  if (is_stuck_) return;
  is_stuck_ = kind == Kind::loop;
  Record other = kind == Kind::access ? record_for(event, workgroup) : Record{};
  if (kind == Kind::access && is_synchronized(event, other, workgroup)) return;
  if (kind == Kind::use) other.site = event.operands[0];
  const Incident first{event, workgroup.id, other, 0, incidents_.size()};
  ++incidents_.try_emplace({event.site, other.site}, first).first->second.count;
}

std::vector<Finding> Witness::findings(bool was_cut_short) const {
  std::vector<const Incident*> in_order(incidents_.size());
  for (const auto& [sites, incident] : incidents_) in_order[incident.order] = &incident;
  Journal folded;
  for (const Incident* incident : in_order) {
    Finding finding = describe(*incident);
    finding.count = incident->count;
    folded.add(finding);
  }
  if (was_cut_short && !is_stuck_) {
    const std::string text = fmt::format("the dispatch took over {} s, though no one loop did", scene_.time_limit);
    folded.add({Bug::timeout, {scene_.sources.place_of(scene_.module, {}), text}});
  }
  return folded.findings;
}

}  // namespace lanewise::sanitizer
