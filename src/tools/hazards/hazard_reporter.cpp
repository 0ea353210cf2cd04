#include "tools/hazards/hazard_reporter.h"

#include <fmt/format.h>

#include <set>

namespace lanewise::hazards {
namespace {

using sanitizer::Bug;
using sanitizer::Diagnostic;
using sanitizer::Finding;

std::string_view subject_of(const Access& access) {
  switch (access.role) {
    case Role::load: return "the load operation";
    case Role::resolve: return "the resolve operation";
    case Role::store: return "the store operation";
    case Role::transition: return "the layout transition";
    case Role::mapping: return "the mapping";
    default: return "this";
  }
}

// Returns words such as "this reads byte 0 of buffer 1, through buffer 'data' (set 0, binding 1)".
std::string action_of(const Access& access, std::string_view object) {
  const std::string_view verb = access.writes() ? "writes" : "reads";
  std::string text = fmt::format("{}{} {} {}", subject_of(access), access.is_atomic ? " atomically" : "", verb, object);
  if (!access.source) return text;
  const std::optional<uint32_t> resource = access.source->resource;
  if (!resource) return text + " through a pointer";
  return fmt::format("{} through {}", text,
                     sanitizer::label_of(access.source->shader->interface().resources[*resource]));
}

Diagnostic diagnostic_at(const Access& access, uintptr_t address, std::string text) {
  if (!access.source)
    return sanitizer::at_command(std::string(access.command->call), std::move(text), access.command->description);
  return access.source->shader->at(access.source->location_at(address), std::move(text), access.source->run);
}

std::string origin_of(const Access& access, const Diagnostic& diagnostic) {
  const std::string shader = access.source ? access.source->shader->origin_of(diagnostic.place) : "";
  return fmt::format("{} {} {} {}", shader, subject_of(access), access.usage.stages, access.writes());
}

}  // namespace

HazardReporter::Site HazardReporter::Site::of(const Access* access, uintptr_t address) {
  if (access == nullptr) return {};
  Site site{
      .call = access->command->call, .role = access->role, .stages = access->usage.stages, .writes = access->writes()};
  if (access->source) {
    const Location at = access->source->location_at(address);
    site.shader = access->source->shader;
    site.location = {at.file, at.line, at.offset, at.inlined_at};
  }
  return site;
}

void HazardReporter::report(const Hazards& hazards, const Advise& advise) {
  std::set<std::string> reported;
  for (const Hazard& hazard : hazards) {
    const uintptr_t address = hazard.bytes.begin;
    const auto [known, is_new] =
        described_.try_emplace({Site::of(hazard.earlier.get(), address), Site::of(hazard.later.get(), address)});
    if (is_new) known->second = hazard.later ? describe(hazard, advise) : describe_host_write(hazard);
    if (reported.insert(known->second.identity()).second) reporter_.report(known->second);
  }
}

// The error stands at the later command, unless only the earlier one has a line of a shader to show.
Finding HazardReporter::describe(const Hazard& hazard, const Advise& advise) const {
  const bool blames_later = hazard.later->source || !hazard.earlier->source;
  const Access& blamed = blames_later ? *hazard.later : *hazard.earlier;
  const Access& other = blames_later ? *hazard.earlier : *hazard.later;
  const auto kind_of = [](const Access& access) { return access.writes() ? "write" : "read"; };
  const uintptr_t address = hazard.bytes.begin;
  const std::string text = fmt::format("{} after {}: {}; {}", kind_of(*hazard.later), kind_of(*hazard.earlier),
                                       action_of(blamed, names_.describe(address)), advise(hazard));
  const std::string note = fmt::format("{}, {}", blames_later ? "earlier" : "later", action_of(other, "it"));
  Finding finding{Bug::hazard, diagnostic_at(blamed, address, text), {diagnostic_at(other, address, note)}};
  finding.origin = fmt::format("{} {}", origin_of(blamed, finding.error), origin_of(other, finding.notes[0]));
  return finding;
}

Finding HazardReporter::describe_host_write(const Hazard& hazard) const {
  const Access& access = *hazard.earlier;
  const uintptr_t address = hazard.bytes.begin;
  const std::string text = fmt::format(
      "host write to memory in use: {}, and the host wrote to that memory before it had waited for the command; it "
      "needs to wait for a fence or a timeline semaphore first",
      action_of(access, names_.describe(address)));
  const std::string note = fmt::format("the write is within the {} bytes from there on", hazard.bytes.size());
  Finding finding{Bug::hazard, diagnostic_at(access, address, text), {sanitizer::at_command("host", note)}};
  finding.origin = origin_of(access, finding.error);
  return finding;
}

}  // namespace lanewise::hazards
