// Says whether Vulkan's rules order two accesses, and what is missing if they do not.

#include <fmt/format.h>
#include <vulkan/vulkan_core.h>

#include "tools/hazards/vulkan_order.h"

namespace lanewise::hazards {
namespace {

// Returns whether a render pass orders the two accesses without any dependency.
bool is_ordered_by_render_pass(const Access& earlier, const Access& later) {
  if (later.render_pass == 0) return false;
  // The load operation has already been judged against the writes before the render pass, and it precedes these.
  if (earlier.render_pass != later.render_pass)
    return earlier.writes() && (later.role == Role::attachment || later.role == Role::store);
  if (later.role == Role::store) return true;
  if (earlier.subpass != later.subpass) return false;
  if (earlier.role == Role::load || later.role == Role::resolve) return true;
  const bool is_input = earlier.usage.read_flag == VK_ACCESS_2_INPUT_ATTACHMENT_READ_BIT;
  return later.role == Role::attachment && (earlier.role == Role::attachment || is_input);
}

bool is_ordered_implicitly(const Access& earlier, const Access& later) {
  if (earlier.role == Role::transition && later.role == Role::transition) return earlier.queue == later.queue;
  const bool are_regions_of_one_call = earlier.command == later.command && later.render_pass == 0 &&
                                       earlier.role == Role::plain && later.role == Role::plain;
  return are_regions_of_one_call || is_ordered_by_render_pass(earlier, later);
}

std::string side_of(const Access& access, uint64_t flag) {
  const std::string stages = name_of_stages(access.usage.stages);
  return flag != 0 ? fmt::format("{} ({})", stages, name_of_access(flag)) : stages;
}

// A write after a read needs only an execution dependency, so no access flags are named for it.
std::string repair_of(const Access& earlier, const Access& later) {
  if (later.role == Role::presentation)
    return "the presentation must wait for a semaphore that is signalled after the write";
  const std::string target = side_of(later, !earlier.writes() ? 0
                                            : later.reads()   ? later.usage.read_flag
                                                              : later.usage.write_flag);
  const std::string source = side_of(earlier, earlier.usage.write_flag);
  if (earlier.queue != later.queue) {
    const std::string_view which = earlier.role == Role::presentation ? "the semaphore of vkAcquireNextImageKHR"
                                                                      : "a semaphore from the other queue";
    if (later.role == Role::transition)
      return fmt::format("it needs a wait for {}, at a stage that the transition has as a source", which);
    return fmt::format("it needs a wait for {} at {}", which, name_of_stages(later.usage.stages));
  }
  if (later.role == Role::transition) {
    if (earlier.role == Role::transition) return "it needs a dependency on the other transition";
    return fmt::format("the transition's barrier or subpass dependency needs the source {}", source);
  }
  if (earlier.role == Role::transition)
    return fmt::format("the transition's barrier or subpass dependency needs the destination {}", target);
  const bool is_between_subpasses = earlier.render_pass == later.render_pass && earlier.subpass != later.subpass;
  return fmt::format("it needs a {} from {} to {}", is_between_subpasses ? "subpass dependency" : "barrier", source,
                     target);
}

}  // namespace

VulkanOrder::Judge::Judge(const VulkanOrder& order, uint32_t queue, std::span<const Dependency> of_transition)
    : memory_(order.memory_), frontier_(order.queues_.at(queue).current()), of_transition_(of_transition) {
  for (const Dependency& dependency : of_transition) before_transition_.join(*dependency.waited);
}

const Clock& VulkanOrder::Judge::clock_of(const Access& later) const {
  return later.role == Role::transition ? before_transition_ : frontier_.before(later.usage.stages);
}

Ranges VulkanOrder::Judge::synchronized(const Access& earlier, const Access& later, const Range& bounds) const {
  const Clock& clock = clock_of(later);
  if (is_ordered_implicitly(earlier, later) || clock.has_flushed(earlier.moment)) return {bounds};
  if (!earlier.writes()) return clock.follows(earlier.moment) ? Ranges{bounds} : Ranges();
  if (later.reads()) return memory_.visible(earlier, later.usage, clock, bounds);
  const auto makes_available = [&](const Dependency& dependency) {
    return dependency.first.covers_write(earlier.usage) && dependency.waited->follows(earlier.moment);
  };
  return std::ranges::any_of(of_transition_, makes_available) ? Ranges{bounds}
                                                              : memory_.available(earlier, clock, bounds);
}

bool VulkanOrder::Judge::supersedes(const Access& later, const Access& earlier) const {
  if (earlier.moment.strand == later.moment.strand && earlier.usage == later.usage) return true;
  const Clock& clock = clock_of(later);
  return earlier.writes() ? later.writes() && clock.has_flushed(earlier.moment) : clock.follows(earlier.moment);
}

std::string VulkanOrder::Judge::advice_on(const Hazard& hazard) const {
  const Access& earlier = *hazard.earlier;
  const Clock& clock = clock_of(*hazard.later);
  std::string_view fault = "the write is not made visible";
  if (!clock.follows(earlier.moment)) {
    fault = "nothing orders the two";
  } else if (memory_.available(earlier, clock, hazard.bytes) != Ranges{hazard.bytes}) {
    fault = "the write is not made available";
  }
  return fmt::format("{}: {}", fault, repair_of(earlier, *hazard.later));
}

}  // namespace lanewise::hazards
