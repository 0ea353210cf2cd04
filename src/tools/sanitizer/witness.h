// Turns the events of one dispatch into findings.
#pragma once

#include <bitset>
#include <functional>
#include <mutex>

#include "engine/kernel.h"
#include "engine/shader_context.h"
#include "ir/limits.h"
#include "tools/finding.h"
#include "tools/sanitizer/plan.h"
#include "tools/sweep/footprint.h"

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
    const ShaderContext& context;
    const Plan& plan;
    const Dispatch& dispatch;
    uint32_t subgroup_size;
    uint32_t first_stamp;
    double time_limit;
    const Regions* regions;  // if the plan has marks, or accesses by address
    Footprint* footprint;    // if it has marks
  };

  explicit Witness(const Scene& scene) : scene_(scene) {}

  // From any thread.
  void note(const Event& event, Workgroup& workgroup);
  // Once the dispatch has ended. `was_cut_short` if the clock stopped it.
  std::vector<Finding> findings(bool was_cut_short) const;
  bool is_stuck() const { return is_stuck_; }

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
  std::optional<size_t> region_at(uint64_t address, const Site& site) const;
  bool admits_address(const Event& event, const Workgroup& workgroup) const;

  // describe.cpp
  Remark remark(uint32_t site, std::string text) const;
  std::string who(uint32_t invocation, const std::array<uint32_t, 3>& workgroup) const;
  std::string origin_of(const Place& place) const;
  std::string who(const Incident& incident) const;
  Finding describe(const Incident& incident) const;
  Finding describe_race(const Incident& incident) const;
  Finding describe_use(const Incident& incident) const;
  Finding describe_barrier(const Incident& incident) const;

  Scene scene_;
  std::mutex mutex_;
  std::map<std::tuple<uint32_t, uint32_t, bool>, Incident> incidents_;  // by the two sites, and whether it is defined
  std::vector<bool> releasers_;                                         // by workgroup
  bool is_stuck_ = false;
};

}  // namespace lanewise::sanitizer
