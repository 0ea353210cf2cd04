// This is the part of Witness that writes the message of each kind of finding.

#include <fmt/ranges.h>

#include "engine/messages.h"
#include "passes/standalone.h"
#include "tools/hash.h"
#include "tools/sanitizer/witness.h"

namespace lanewise::sanitizer {
namespace {

using Kind = Site::Kind;

std::string access_at(const Site& site) {
  return fmt::format("{}{}", site.is_atomic ? "atomic " : "", site.writes ? "write" : "read");
}

std::string with_article(const std::string& noun) { return (noun.starts_with('a') ? "an " : "a ") + noun; }

}  // namespace

Remark Witness::remark(uint32_t site, std::string text) const {
  return {scene_.context.sources.place_of(scene_.module, scene_.plan.sites[site].location), std::move(text)};
}

std::string Witness::who(uint32_t invocation, const std::array<uint32_t, 3>& workgroup) const {
  const uint32_t lane = invocation % scene_.subgroup_size;
  if (const std::optional<Stage> stage = scene_.module.interface.lowered_from) {
    if (scene_.context.is_drawn) return fmt::format("lane {} of the {} shader", lane, name_of(*stage));
    const auto [x, y] = place_in_grid(*stage, workgroup, invocation);
    return kStageInfo[*stage].is_rasterized ? fmt::format("pixel ({}, {}), which is lane {}", x, y, lane)
                                            : fmt::format("{} {} of instance {}", name_of(*stage), x, y);
  }
  return fmt::format("invocation {} (lane {} of subgroup {}) in workgroup ({})", invocation, lane,
                     invocation / scene_.subgroup_size, fmt::join(workgroup, ", "));
}

std::string Witness::who(const Incident& incident) const {
  std::string invocation = who(incident.event.invocation, incident.workgroup);
  if (scene_.module.interface.stage != Stage::kernel) return invocation;
  return fmt::format("{} of kernel '{}'", invocation, scene_.module.entry().name());
}

// Modules that were built from one text share their findings. The text is hashed because a file's name is not enough:
// every OpenCL program has the same one.
std::string Witness::origin_of(const Place& place) const {
  const ShaderContext& context = scene_.context;
  const std::vector<std::string> lines =
      place.line != 0 ? context.sources.lines_of(place.file) : std::vector<std::string>();
  const std::string text = lines.empty() ? context.code_hash : hash_of(fmt::to_string(fmt::join(lines, "\n")));
  return scene_.module.interface.stage == Stage::kernel ? text + scene_.module.entry().name() : text;
}

Finding Witness::describe_race(const Incident& incident) const {
  const Site& site = scene_.plan.sites[incident.event.site];
  const auto [other_site, key, stamp] = incident.other;
  const auto [width, height, depth] = scene_.dispatch.workgroup_count;
  const auto [x, y, z] = scene_.dispatch.first_workgroup;
  const uint32_t index = stamp - scene_.first_stamp;
  const std::array workgroup = {x + (index % width), y + (index / width % height), z + (index / width / height)};
  std::string other = who(key::kInvocation.of(key), workgroup);
  if (key::kReaderScope.of(key) != 0) other += ", or with later reads by others";
  const std::string text = fmt::format("{} of {} at byte {}, by {}", with_article(access_at(site)), site.subject,
                                       incident.event.operands[0], who(incident));
  return {Bug::data_race,
          remark(incident.event.site, text),
          {remark(other_site,
                  fmt::format("it races with this {}, by {}", access_at(scene_.plan.sites[other_site]), other))}};
}

Finding Witness::describe_use(const Incident& incident) const {
  const Site& origin = scene_.plan.sites[incident.other.site];
  const Remark use =
      remark(incident.event.site,
             fmt::format("the value reaches {}, in {}", scene_.plan.sites[incident.event.site].subject, who(incident)));
  const auto made_by = [&](Bug bug, const std::string& text) {
    // The code that copies out a stage's outputs is generated, so the use has no line for a note to point to.
    if (scene_.plan.sites[incident.event.site].location == Location{})
      return Finding{bug, remark(incident.other.site, fmt::format("{}; {}", text, use.text))};
    return Finding{bug, remark(incident.other.site, text), {use}};
  };
  if (origin.kind == Kind::shift)
    return made_by(Bug::wide_shift, fmt::format("a {0}-bit value is shifted by {0} or more", 8 * origin.bytes));
  if (origin.kind == Kind::shuffle) {
    return made_by(Bug::inactive_lane, fmt::format("this reads a lane that is inactive, or that a subgroup of {} lacks",
                                                   scene_.subgroup_size));
  }
  if (origin.writes)
    return made_by(Bug::uninitialised, fmt::format("{} is written here, but not wholly or not always", origin.subject));
  const std::string text = fmt::format("a read of {}, which nothing wrote", origin.subject);
  // A variable that was promoted to SSA values has no load left to point to, so the finding points to the use.
  if (origin.location == Location{}) return {Bug::uninitialised, {use.place, fmt::format("{}; {}", text, use.text)}};
  return made_by(Bug::uninitialised, text);
}

Finding Witness::describe_barrier(const Incident& incident) const {
  const uint32_t absent = (incident.event.invocation + 1) % scene_.module.interface.invocations();
  Finding finding{
      Bug::divergent_barrier,
      remark(incident.event.site, fmt::format("{} waits here, but invocation {} does not", who(incident), absent))};
  if (const uint32_t other = incident.event.operands[0]; other != 0 && other < scene_.plan.sites.size())
    finding.notes.push_back(remark(other, "that one waits here"));
  return finding;
}

Finding Witness::describe(const Incident& incident) const {
  const Site& site = scene_.plan.sites[incident.event.site];
  const auto [a, b, c] = incident.event.operands;
  const auto simple = [&](Bug bug, const std::string& text) {
    const char* excuse = incident.event.is_defined ? "; the device's robustness defines the outcome" : "";
    return Finding{bug, remark(incident.event.site, fmt::format("{}; in {}{}", text, who(incident), excuse))};
  };
  switch (site.kind) {
    case Kind::access: return describe_race(incident);
    case Kind::use: return describe_use(incident);
    case Kind::barrier: return describe_barrier(incident);
    case Kind::bounds: {
      const std::string text =
          format_message(scene_.module.interface.messages[site.index], std::array<Bits, 2>{a | (Bits{b} << 32), c});
      return simple(Bug::out_of_bounds, text.substr(scene_.module.describe(site.location).size() + 2));
    }
    case Kind::texel:
      return simple(Bug::out_of_bounds,
                    fmt::format("a {} of texel ({}, {}, {}) is outside {}", access_at(site), static_cast<int32_t>(a),
                                static_cast<int32_t>(b), static_cast<int32_t>(c), site.subject));
    case Kind::address:
      return simple(Bug::out_of_bounds, fmt::format("a {} of {} bytes at address {:#x} is in no buffer",
                                                    access_at(site), site.bytes, a | (uint64_t{b} << 32)));
    default: return simple(Bug::timeout, fmt::format("this loop is still running after {} s", scene_.time_limit));
  }
}

}  // namespace lanewise::sanitizer
