// Has the pieces from which the checks write their findings.
#pragma once

#include "engine/kernel.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

using WorkgroupId = std::array<uint32_t, 3>;

// Stands for all the events of one dispatch that report the same bug at the same sites. It keeps the first of them.
struct EventGroup {
  Event event;
  WorkgroupId workgroup{};
};

// Knows the shader and the dispatch that events came from.
struct Describer {
  const Site& site(uint32_t index) const { return plan.sites[index]; }
  // Makes a diagnostic at a site's place.
  Diagnostic remark(uint32_t site, std::string text) const;
  // Makes a finding at the event's site, whose text goes on to say which invocation sent the event.
  Finding finding(Bug bug, const EventGroup& group, const std::string& text) const;

  // These return words such as "invocation 40 (lane 8 of subgroup 1) in workgroup (2, 0, 0)".
  std::string who(uint32_t invocation, const WorkgroupId& workgroup) const;
  std::string who(const EventGroup& group) const;

  const Module& module;  // This is as flatten() left it.
  const InstrumentedLayout& plan;
  const ShaderInfo& info;
  const Dispatch& dispatch;
  uint32_t subgroup_size;
  double time_limit;
  std::string command;  // This names the dispatch.
};

inline const char* read_or_write(bool writes) { return writes ? "write" : "read"; }

}  // namespace lanewise::sanitizer
