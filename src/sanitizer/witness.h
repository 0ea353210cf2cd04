// Turns the events of one dispatch into findings.
#pragma once

#include <bitset>
#include <functional>
#include <mutex>

#include "engine/kernel.h"
#include "ir/limits.h"
#include "sanitizer/finding.h"
#include "sanitizer/plan.h"

namespace lanewise::sanitizer {

// What a host thread is running.
struct Workgroup {
  std::array<uint32_t, 3> id{};
  uint32_t stamp = 0;
  std::byte* memory = nullptr;
  std::span<const Descriptor* const> resources;  // the planes among them
  std::bitset<kMaxInvocations> has_released;
  std::bitset<kMaxInvocations> has_acquired;
  bool has_acquired_from_others = false;
};

class Witness {
 public:
  struct Scene {
    const Module& module;
    const Sources& sources;
    const Plan& plan;
    const Dispatch& dispatch;
    uint32_t subgroup_size;
    uint32_t first_stamp;
    double time_limit;
    std::optional<Stage> graphics_stage;
  };

  explicit Witness(const Scene& scene);

  // From any thread.
  void note(const Event& event, Workgroup& workgroup);
  // Once the dispatch has ended. `was_cut_short` if the clock stopped it.
  std::vector<Finding> findings(bool was_cut_short) const;

 private:
  // The other side of a race.
  struct Record {
    uint32_t site = 0;
    uint32_t key = 0;
    uint32_t stamp = 0;
  };
  // The first of its kind.
  struct Incident {
    Event event;
    std::array<uint32_t, 3> workgroup;
    Record other;
    uint64_t count = 0;
    size_t order = 0;
  };

  Record record_for(const Event& event, const Workgroup& workgroup) const;
  bool is_synchronized(const Event& event, const Record& other, const Workgroup& workgroup) const;
  bool admits_address(const Event& event, const Workgroup& workgroup) const;

  // describe.cpp
  Remark remark(uint32_t site, std::string text) const;
  std::string who(uint32_t invocation) const;
  std::string who(const Incident& incident) const;
  Finding describe(const Incident& incident) const;
  Finding describe_race(const Incident& incident) const;
  Finding describe_use(const Incident& incident) const;
  Finding describe_barrier(const Incident& incident) const;

  Scene scene_;
  std::vector<RangeCache> ranges_;
  std::mutex mutex_;
  std::map<std::pair<uint32_t, uint32_t>, Incident> incidents_;  // by the two sites
  std::vector<bool> releasers_;                                  // by workgroup
  bool is_stuck_ = false;
};

}  // namespace lanewise::sanitizer
