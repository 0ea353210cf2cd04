#include "tools/sanitizer/races/race.h"

#include <fmt/ranges.h>

#include "tools/sanitizer/dispatch_memory.h"

namespace lanewise::sanitizer {
namespace {

std::string name_of_access(const TracedAccess& access) {
  return fmt::format("{}{}", access.is_atomic ? "atomic " : "", read_or_write(access.writes));
}

WorkgroupId id_of(uint32_t workgroup, const Dispatch& dispatch) {
  const auto [width, height, depth] = dispatch.workgroup_count;
  const auto [x, y, z] = dispatch.first_workgroup;
  return {x + (workgroup % width), y + (workgroup / width % height), z + (workgroup / width / height)};
}

std::string name_of_other(const Accessor& other, const Describer& describer) {
  if (describer.info.context().is_drawn) return "another invocation in the same draw";
  if (other.workgroup == kEarlierWorkgroups) return "an invocation of another workgroup";
  const WorkgroupId id = id_of(other.workgroup, describer.dispatch);
  if (other.party.scope() == Scope::invocation) return describer.who(other.party.number(), id);
  if (describer.module.interface.lowered_from) return "another invocation";
  const std::string subgroup =
      other.party.scope() == Scope::subgroup ? fmt::format("of subgroup {} ", other.party.number()) : "";
  return fmt::format("invocations {}in workgroup ({})", subgroup, fmt::join(id, ", "));
}

// Explains a race that the shader seems to have guarded against, where the reason is plain.
std::string hint_for(const Race& race, const Describer& describer) {
  const TracedAccess& earlier = *race.earlier.access;
  const TracedAccess& later = *race.later.access;
  if (race.has_equal_values) return "; both store the same value, which is still a race in the Vulkan memory model";
  if (earlier.is_atomic && later.is_atomic) return "; their scopes do not both hold both invocations";
  if (earlier.is_private || later.is_private)
    return "; in the Vulkan memory model, nothing orders an access that is neither coherent nor nonprivate";
  if (race.earlier.workgroup != race.later.workgroup || race.earlier.time == race.later.time) return "";
  const auto storage = static_cast<size_t>(earlier.storage);
  const auto omits_storage = [&](const TracedBarrier& it) { return it.fence.releases[storage] == Scope::invocation; };
  if (std::ranges::none_of(describer.plan.barriers, omits_storage)) return "";
  constexpr std::array<std::string_view, kStorageClasses> kInGlsl = {"memoryBarrierBuffer()", "memoryBarrierShared()",
                                                                     "memoryBarrierImage()"};
  constexpr std::array<std::string_view, kStorageClasses> kInOpenCl = {"CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE",
                                                                       "CLK_IMAGE_MEM_FENCE"};
  const bool is_kernel = describer.module.interface.stage == Stage::kernel;
  return fmt::format("; a barrier orders this memory only {} {}", is_kernel ? "with" : "if it names it, or after",
                     (is_kernel ? kInOpenCl : kInGlsl)[storage]);
}

}  // namespace

Finding describe(const Race& race, const Describer& describer, const DispatchMemory& memory) {
  const TracedAccess& later = *race.later.access;
  const TracedAccess& earlier = *race.earlier.access;
  const std::string where = later.is_shared() ? fmt::format("at byte {}", race.address - later.variable_start)
                                              : memory.name_of_byte(later.resource, race.address);
  const EventGroup own{{.invocation = race.later.party.number()}, id_of(race.later.workgroup, describer.dispatch)};
  const std::string text = fmt::format("{} {} of {} {}, by {}", later.is_atomic ? "an" : "a", name_of_access(later),
                                       later.subject, where, describer.who(own));
  const std::string note = fmt::format("it races with this {}, by {}{}", name_of_access(earlier),
                                       name_of_other(race.earlier, describer), hint_for(race, describer));
  return {.bug = Bug::data_race,
          .error = describer.info.at(later.location, text, describer.command),
          .notes = {earlier.shader->at(earlier.location, note, describer.command)},
          .is_warning = race.has_equal_values};
}

}  // namespace lanewise::sanitizer
