// This is the part of EventCollector that writes the message of each kind of finding.

#include <fmt/ranges.h>

#include "engine/messages.h"
#include "passes/standalone.h"
#include "support/error.h"
#include "tools/sanitizer/event_collector.h"

namespace lanewise::sanitizer {
namespace {

using Kind = Site::Kind;

std::string access_at(const Site& site) {
  return fmt::format("{}{}", site.is_atomic ? "atomic " : "", site.writes ? "write" : "read");
}

std::string with_article(const std::string& noun) { return (noun.starts_with('a') ? "an " : "a ") + noun; }

}  // namespace

Diagnostic EventCollector::remark(uint32_t site, std::string text) const {
  return checked_.info.at(checked_.plan.sites[site].location, std::move(text), checked_.command);
}

std::string EventCollector::who(uint32_t invocation, const std::array<uint32_t, 3>& workgroup) const {
  const uint32_t lane = invocation % checked_.subgroup_size;
  if (const std::optional<Stage> stage = checked_.module.interface.lowered_from) {
    if (checked_.context.is_drawn) return fmt::format("lane {} of the {} shader", lane, name_of(*stage));
    const auto [x, y] = place_in_grid(*stage, workgroup, invocation);
    return kStageInfo[*stage].is_rasterized ? fmt::format("pixel ({}, {}), which is lane {}", x, y, lane)
                                            : fmt::format("{} {} of instance {}", name_of(*stage), x, y);
  }
  return fmt::format("invocation {} (lane {} of subgroup {}) in workgroup ({})", invocation, lane,
                     invocation / checked_.subgroup_size, fmt::join(workgroup, ", "));
}

std::string EventCollector::who(const EventGroup& group) const {
  std::string invocation = who(group.event.invocation, group.workgroup);
  if (checked_.module.interface.stage != Stage::kernel) return invocation;
  return fmt::format("{} of kernel '{}'", invocation, checked_.module.entry().name());
}

Finding EventCollector::describe_race(const EventGroup& group) const {
  const Site& site = checked_.plan.sites[group.event.site];
  const auto [other_site, key, stamp] = group.other;
  const auto [width, height, depth] = checked_.dispatch.workgroup_count;
  const auto [x, y, z] = checked_.dispatch.first_workgroup;
  const uint32_t index = stamp - checked_.first_stamp;
  const std::array workgroup = {x + (index % width), y + (index / width % height), z + (index / width / height)};
  std::string other = who(key::kInvocation.of(key), workgroup);
  if (key::kReaderScope.of(key) != 0) other += ", or with later reads by others";
  const std::string text = fmt::format("{} of {} at byte {}, by {}", with_article(access_at(site)), site.subject,
                                       group.event.operands[0], who(group));
  return {Bug::data_race,
          remark(group.event.site, text),
          {remark(other_site,
                  fmt::format("it races with this {}, by {}", access_at(checked_.plan.sites[other_site]), other))}};
}

Finding EventCollector::describe_use(const EventGroup& group) const {
  const Site& origin = checked_.plan.sites[group.other.site];
  const Diagnostic use =
      remark(group.event.site,
             fmt::format("the value reaches {}, in {}", checked_.plan.sites[group.event.site].subject, who(group)));
  const auto made_by = [&](Bug bug, const std::string& text) {
    // The code that copies out a stage's outputs is generated, so the use has no line for a note to point to.
    if (checked_.plan.sites[group.event.site].location == Location{})
      return Finding{bug, remark(group.other.site, fmt::format("{}; {}", text, use.text))};
    return Finding{bug, remark(group.other.site, text), {use}};
  };
  if (origin.kind == Kind::shift)
    return made_by(Bug::wide_shift, fmt::format("a {0}-bit value is shifted by {0} or more", 8 * origin.bytes));
  if (origin.kind == Kind::shuffle) {
    return made_by(Bug::inactive_lane, fmt::format("this reads a lane that is inactive, or that a subgroup of {} lacks",
                                                   checked_.subgroup_size));
  }
  if (origin.writes)
    return made_by(Bug::uninitialised, fmt::format("{} is written here, but not wholly or not always", origin.subject));
  const std::string text = fmt::format("a read of {}, which nothing wrote", origin.subject);
  // A variable that was promoted to SSA values has no load left to point to, so the finding points to the use.
  if (origin.location == Location{})
    return {Bug::uninitialised, remark(group.event.site, fmt::format("{}; {}", text, use.text))};
  return made_by(Bug::uninitialised, text);
}

Finding EventCollector::describe_barrier(const EventGroup& group) const {
  const uint32_t absent = (group.event.invocation + 1) % checked_.module.interface.invocations();
  Finding finding{
      Bug::divergent_barrier,
      remark(group.event.site, fmt::format("{} waits here, but invocation {} does not", who(group), absent))};
  if (const uint32_t other = group.event.operands[0]; other != 0 && other < checked_.plan.sites.size())
    finding.notes.push_back(remark(other, "that one waits here"));
  return finding;
}

Finding EventCollector::describe(const EventGroup& group) const {
  const Site& site = checked_.plan.sites[group.event.site];
  const auto [a, b, c] = group.event.operands;
  const auto simple = [&](Bug bug, const std::string& text) {
    const char* excuse = group.event.is_defined ? "; the device's robustness defines the outcome" : "";
    return Finding{bug, remark(group.event.site, fmt::format("{}; in {}{}", text, who(group), excuse))};
  };
  switch (site.kind) {
    case Kind::access: return describe_race(group);
    case Kind::use: return describe_use(group);
    case Kind::barrier: return describe_barrier(group);
    case Kind::bounds: {
      const std::string text =
          format_message(checked_.module.interface.messages[site.index], std::array<Bits, 2>{a | (Bits{b} << 32), c});
      return simple(Bug::out_of_bounds, text.substr(checked_.module.describe(site.location).size() + 2));
    }
    case Kind::texel:
      return simple(Bug::out_of_bounds,
                    fmt::format("a {} of texel ({}, {}, {}) is outside {}", access_at(site), static_cast<int32_t>(a),
                                static_cast<int32_t>(b), static_cast<int32_t>(c), site.subject));
    case Kind::address:
      return simple(Bug::out_of_bounds, fmt::format("a {} of {} bytes at address {:#x} is in no buffer",
                                                    access_at(site), site.bytes, a | (uint64_t{b} << 32)));
    case Kind::loop:
      return simple(Bug::timeout, fmt::format("this loop is still running after {} s", checked_.time_limit));
    default: internal_error("this kind of site has no message");
  }
}

}  // namespace lanewise::sanitizer
