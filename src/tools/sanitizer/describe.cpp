#include "tools/sanitizer/describe.h"

#include <fmt/ranges.h>

#include "passes/standalone.h"

namespace lanewise::sanitizer {

Diagnostic Describer::remark(uint32_t site, std::string text) const {
  return info.at(plan.sites[site].location, std::move(text), command);
}

Finding Describer::finding(Bug bug, const EventGroup& group, const std::string& text) const {
  const char* excuse = group.event.is_defined ? "; the device's robustness defines the outcome" : "";
  return {bug, remark(group.event.site, fmt::format("{}; in {}{}", text, who(group), excuse))};
}

std::string Describer::who(uint32_t invocation, const WorkgroupId& workgroup) const {
  const uint32_t lane = invocation % subgroup_size;
  if (const std::optional<Stage> stage = module.interface.lowered_from) {
    if (info.context().is_drawn) return fmt::format("lane {} of the {} shader", lane, name_of(*stage));
    const auto [x, y] = place_in_grid(*stage, workgroup, invocation);
    return kStageInfo[*stage].is_rasterized ? fmt::format("pixel ({}, {}), which is lane {}", x, y, lane)
                                            : fmt::format("{} {} of instance {}", name_of(*stage), x, y);
  }
  return fmt::format("invocation {} (lane {} of subgroup {}) in workgroup ({})", invocation, lane,
                     invocation / subgroup_size, fmt::join(workgroup, ", "));
}

std::string Describer::who(const EventGroup& group) const {
  std::string invocation = who(group.event.invocation, group.workgroup);
  if (module.interface.stage != Stage::kernel) return invocation;
  return fmt::format("{} of kernel '{}'", invocation, module.entry().name());
}

}  // namespace lanewise::sanitizer
