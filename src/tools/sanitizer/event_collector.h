#pragma once

#include <mutex>
#include <variant>

#include "tools/sanitizer/check.h"
#include "tools/sanitizer/races/race.h"

namespace lanewise::sanitizer {

// Collects the events and the races of one dispatch. It keeps the first of each group of repeats, and counts the rest.
// Any thread may add to it.
class EventCollector {
 public:
  explicit EventCollector(const Describer& describer) : describer_(describer) {}

  void add(const Event& event, const WorkgroupId& workgroup);
  void add(const Race& race);

  // Returns the findings of a dispatch that has ended, in the order of their first occurrence.
  std::vector<Finding> findings(const DispatchMemory& memory) const;
  // Says whether a loop was abandoned because of the time limit.
  bool is_stuck() const { return is_stuck_; }

 private:
  struct Group {
    std::variant<EventGroup, Race> first;
    uint64_t count = 0;
  };

  void count(auto& indices, const auto& key, const auto& first);
  bool has_strayed_farther(const Site& site) const;

  const Describer& describer_;
  std::mutex mutex_;
  std::vector<Group> groups_;
  // These hold indices in `groups_`. An event's key is its site, the other site that it names, and Event::is_defined.
  std::map<std::tuple<uint32_t, uint32_t, bool>, size_t> events_;
  std::map<std::tuple<const TracedAccess*, const TracedAccess*, bool>, size_t> races_;
  bool is_stuck_ = false;
};

}  // namespace lanewise::sanitizer
