// Turns the events of one dispatch into findings. An event is a call that the instrumented shader makes to the host
// when a check fails or needs help. plan.h defines events and the sites that send them.
#pragma once

#include <bitset>
#include <functional>
#include <mutex>

#include "engine/kernel.h"
#include "engine/shader_context.h"
#include "ir/limits.h"
#include "tools/finding.h"
#include "tools/regions.h"
#include "tools/sanitizer/plan.h"
#include "tools/shader_info.h"

namespace lanewise::sanitizer {

// Holds the state of the workgroup that a host thread is running.
struct Workgroup {
  std::array<uint32_t, 3> id{};
  uint32_t stamp = 0;
  std::byte* memory = nullptr;
  std::span<const Descriptor* const> resources;  // These include the planes of shadow memory.
  std::bitset<kMaxInvocations> has_released;
  std::bitset<kMaxInvocations> has_acquired;
  bool has_acquired_from_others = false;
};

// Collects the events that an instrumented shader sends during one dispatch. It answers those that ask for help, drops
// races that were synchronized, and counts the repeats of the others.
class EventCollector {
 public:
  // Gathers everything about the dispatch that is needed to interpret its events.
  struct CheckedDispatch {
    const Module& module;
    const ShaderContext& context;
    const InstrumentedLayout& plan;
    const Dispatch& dispatch;
    uint32_t subgroup_size;
    uint32_t first_stamp;
    double time_limit;
    // This is null unless the dispatch is compared across subgroup sizes or accesses memory through raw addresses.
    const Regions* regions;
    const ShaderInfo& info;
    std::string command;  // This names the dispatch in findings.
  };

  explicit EventCollector(const CheckedDispatch& checked) : checked_(checked) {}

  // Handles one event. Any thread may call this.
  void note(const Event& event, Workgroup& workgroup);
  // Returns the findings of a dispatch that has ended, in the order of their first occurrence. `was_cut_short` says
  // that the time limit stopped the dispatch between workgroups.
  std::vector<Finding> findings(bool was_cut_short) const;
  bool is_stuck() const { return is_stuck_; }

 private:
  // Describes the earlier of the two accesses in a race, as read from the shadow memory.
  struct Record {
    uint32_t site = 0;
    uint32_t key = 0;
    uint32_t stamp = 0;
  };
  // Stands for all the events that report the same bug at the same sites. It keeps the first of them, and their count.
  struct EventGroup {
    Event event;
    std::array<uint32_t, 3> workgroup;
    Record other;
    uint64_t count = 0;
    size_t order = 0;
  };

  Record record_for(const Event& event, const Workgroup& workgroup) const;
  bool is_synchronized(const Event& event, const Record& other, const Workgroup& workgroup) const;
  std::optional<size_t> region_at(uint64_t address, const Site& site) const;
  bool admits_address(const Event& event, const Workgroup& workgroup) const;

  // The functions that write the messages are in describe.cpp.
  Diagnostic remark(uint32_t site, std::string text) const;
  std::string who(uint32_t invocation, const std::array<uint32_t, 3>& workgroup) const;
  std::string who(const EventGroup& group) const;
  Finding describe(const EventGroup& group) const;
  Finding describe_race(const EventGroup& group) const;
  Finding describe_use(const EventGroup& group) const;
  Finding describe_barrier(const EventGroup& group) const;

  CheckedDispatch checked_;
  std::mutex mutex_;
  // The key holds the event's site, the other site involved (the earlier access of a race, or the source of an
  // undefined value), and Event::is_defined.
  std::map<std::tuple<uint32_t, uint32_t, bool>, EventGroup> groups_;
  // This says for each workgroup whether it has made a release of device scope.
  std::vector<bool> releasers_;
  bool is_stuck_ = false;
};

}  // namespace lanewise::sanitizer
