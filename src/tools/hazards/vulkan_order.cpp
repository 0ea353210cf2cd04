#include "tools/hazards/vulkan_order.h"

#include <vulkan/vulkan_core.h>

#include "tools/hazards/boxes.h"

namespace lanewise::hazards {
namespace {

constexpr uint32_t kOutside = SubpassDependency::kOutside;

// Subpasses take their strands in turn from this many, so that clocks stay small. A dependency from a subpass therefore
// also covers the subpass that had its strand before. That can hide a hazard, but never invents one.
constexpr size_t kSubpassStrands = 8;
// A wait for an older value of a timeline semaphore is taken to wait for the oldest of these.
constexpr size_t kRememberedSignals = 1024;

// These are the dependencies that a render pass has around a layout transition if the program states none.
constexpr Barrier kImplicitEntry = {
    .after = {VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
              VK_ACCESS_2_INPUT_ATTACHMENT_READ_BIT | VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT |
                  VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT |
                  VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT}};
constexpr Barrier kImplicitExit = {
    .before = {VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
               VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT}};

uintptr_t key_of(const void* object) { return std::bit_cast<uintptr_t>(object); }

// A transition also follows the global memory barriers of its command that share its stages, as in Vulkan 1.0 they form
// one dependency with it.
Transitions transitions_of(std::span<const Barrier> barriers, std::span<const Dependency> dependencies) {
  std::vector<size_t> global;
  for (size_t i = 0; i < barriers.size(); ++i) {
    if (!barriers[i].range) global.push_back(i);
  }
  Transitions transitions;
  for (size_t i = 0; i < barriers.size(); ++i) {
    const Barrier& barrier = barriers[i];
    if (!barrier.changes_layout || !barrier.range) continue;
    transitions.push_back({{range_of(*barrier.range)}, barrier.discards_contents, {dependencies[i]}});
    for (const size_t other : global) {
      if (barriers[other].before.stages == barrier.before.stages &&
          barriers[other].after.stages == barrier.after.stages)
        transitions.back().dependencies.push_back(dependencies[other]);
    }
  }
  return transitions;
}

// Returns whether the automatic transition happens within this dependency.
bool carries(const SubpassDependency& dependency, const AttachmentTransition& transition) {
  const auto is_user = [&](uint32_t subpass) { return std::ranges::count(transition.users, subpass) != 0; };
  if (dependency.earlier == dependency.later) return false;
  if (transition.later == kOutside) return dependency.later == kOutside && is_user(dependency.earlier);
  if (dependency.later == transition.later || dependency.earlier == transition.earlier)
    return dependency.earlier != kOutside || is_user(dependency.later);
  return false;
}

}  // namespace

VulkanOrder::Queue& VulkanOrder::queue_at(uint32_t index) {
  const auto [found, is_new] = queues_.try_emplace(index, strand_count_);
  if (is_new) ++strand_count_;
  return found->second;
}

void VulkanOrder::stamp(uint32_t queue, Access& access) {
  const Queue& state = queue_at(queue);
  access.moment = {state.current().strand(), now_, access.usage.stages};
  access.queue = queue;
  access.render_pass = state.render_pass;
  access.subpass = state.subpass;
}

void VulkanOrder::stamp(uint32_t queue, const Transition& transition, Access& access) {
  stamp(queue, access);
  access.moment.is_of_barrier = true;
  access.moment.stages = stage::kBottom;
  for (const Dependency& dependency : transition.dependencies) access.moment.stages |= dependency.second.stages;
  if (transition.enters_render_pass) access.render_pass = access.subpass = 0;
}

void VulkanOrder::record_signal(const SyncPoint& point, Clock clock) {
  std::map<uint64_t, Clock>& signals = signals_[key_of(point.object)];
  signals[point.value] = std::move(clock);
  if (signals.size() > kRememberedSignals) signals.erase(signals.begin());
}

Clock VulkanOrder::clock_of(const SyncPoint& point) const {
  const auto signals = signals_.find(key_of(point.object));
  if (signals == signals_.end()) return {};
  const auto signal = signals->second.lower_bound(point.value);
  return signal != signals->second.end() ? signal->second : Clock();
}

void VulkanOrder::signal_from_host(const SyncPoint& point) {
  record_signal(point, host_);
  set_events_.erase(key_of(point.object));
}

void VulkanOrder::wait_on_host(const SyncPoint& point) { host_.join(clock_of(point)); }

// A submission also makes visible all that was available before it.
void VulkanOrder::begin_submission(uint32_t queue, const Clock& host) {
  advance();
  const Dependency submission{std::make_shared<const Clock>(host), {}, Scope::second(Barrier::full().after)};
  apply(queue_at(queue).outside, submission, kAllMemory);
}

void VulkanOrder::signal(uint32_t queue, const SyncPoint& point, uint64_t stage_flags) {
  advance();
  Queue& state = queue_at(queue);
  state.signalled.join(state.outside.first_scope(Scope::first({stage_flags}).stages, now_));
  state.signalled.flush();
  record_signal(point, state.signalled);
}

void VulkanOrder::wait(uint32_t queue, const SyncPoint& point, uint64_t stage_flags) {
  advance();
  queue_at(queue).outside.order(clock_of(point), Scope::second({stage_flags}).stages, now_);
}

void VulkanOrder::mark_progress(uint32_t queue, const SyncPoint& point) {
  record_signal(point, queue_at(queue).outside.first_scope(stage::kAll, now_));
}

void VulkanOrder::relay(const SyncPoint& from, const SyncPoint& to) { record_signal(to, clock_of(from)); }

void VulkanOrder::forget_objects(const Range& range) {
  signals_.erase(signals_.lower_bound(range.begin), signals_.lower_bound(range.end));
  set_events_.erase(set_events_.lower_bound(range.begin), set_events_.lower_bound(range.end));
}

// The barriers of one command do not chain to each other, so all their first scopes are taken before any is applied.
std::vector<Dependency> VulkanOrder::dependencies_of(const Frontier& frontier,
                                                     std::span<const Barrier> barriers) const {
  std::vector<Dependency> dependencies;
  std::map<Stages, std::shared_ptr<const Clock>> first_scopes;
  for (const Barrier& barrier : barriers) {
    const Scope first = Scope::first(barrier.before);
    std::shared_ptr<const Clock>& waited = first_scopes[first.stages];
    if (!waited) waited = std::make_shared<const Clock>(frontier.first_scope(first.stages, now_));
    dependencies.push_back({waited, first, Scope::second(barrier.after)});
  }
  return dependencies;
}

void VulkanOrder::apply(Frontier& frontier, const Dependency& dependency, const Range& range) {
  frontier.order(*dependency.waited, dependency.second.stages, now_);
  memory_.add(frontier.strand(), now_, dependency.first, dependency.second, range, dependency.waited);
}

void VulkanOrder::apply(Frontier& frontier, std::span<const Barrier> barriers,
                        std::span<const Dependency> dependencies) {
  for (size_t i = 0; i < barriers.size(); ++i) {
    const auto& bytes = barriers[i].range;
    apply(frontier, dependencies[i], bytes ? range_of(*bytes) : kAllMemory);
  }
}

Transitions VulkanOrder::barrier(uint32_t queue, const BarrierCommand& command) {
  Frontier& frontier = queue_at(queue).current();
  const std::vector<Dependency> dependencies = dependencies_of(frontier, command.barriers);
  apply(frontier, command.barriers, dependencies);
  return transitions_of(command.barriers, dependencies);
}

// Setting an event that is set already has no effect.
void VulkanOrder::set_event(uint32_t queue, const SetEventCommand& command) {
  if (*command.event == command.value) return;
  std::vector<Dependency> dependencies = dependencies_of(queue_at(queue).outside, command.barriers);
  Clock all;
  for (const Dependency& dependency : dependencies) all.join(*dependency.waited);
  record_signal({command.event}, std::move(all));
  set_events_[key_of(command.event)] = std::move(dependencies);
}

// With synchronization2, the wait has one event and the same barriers as its setting, each with its own first scope.
// Otherwise every barrier waits for all the events.
Transitions VulkanOrder::wait_for_events(uint32_t queue, const WaitEventCommand& command) {
  Clock all;
  for (const std::atomic<bool>* event : command.events) all.join(clock_of({event}));
  const auto for_all = std::make_shared<const Clock>(std::move(all));
  const auto set = command.events.size() == 1 ? set_events_.find(key_of(command.events[0])) : set_events_.end();
  const bool is_paired = set != set_events_.end() && set->second.size() == command.barriers.size();
  std::vector<Dependency> dependencies;
  for (const Barrier& barrier : command.barriers) {
    dependencies.push_back({is_paired ? set->second[dependencies.size()].waited : for_all, Scope::first(barrier.before),
                            Scope::second(barrier.after)});
  }
  Queue& state = queue_at(queue);
  apply(state.outside, command.barriers, dependencies);
  if (!state.subpasses.empty()) apply(state.current(), command.barriers, dependencies);
  return transitions_of(command.barriers, dependencies);
}

uint32_t VulkanOrder::next_subpass_strand(Queue& queue, size_t subpass_count) {
  std::deque<uint32_t>& strands = queue.subpass_strands;
  if (strands.size() < std::max(kSubpassStrands, subpass_count)) return strands.emplace_back(strand_count_++);
  strands.push_back(strands.front());
  strands.pop_front();
  return strands.back();
}

Dependency VulkanOrder::dependency_of(const Queue& queue, const SubpassDependency& given) const {
  const Scope first = Scope::first(given.barrier.before);
  Clock waited = given.earlier == kOutside ? queue.outside.first_scope(first.stages, queue.render_pass)
                                           : queue.subpasses.at(given.earlier).first_scope(first.stages, now_);
  return {std::make_shared<const Clock>(std::move(waited)), first, Scope::second(given.barrier.after)};
}

// Applies the dependencies that lead into a subpass or out of the render pass, and returns the transitions in them.
Transitions VulkanOrder::cross_into(Queue& queue, Frontier& frontier, const BeginRenderPassCommand& pass,
                                    uint32_t later) {
  Transitions transitions;
  std::vector<std::pair<Dependency, Ranges>> applied;
  for (const AttachmentTransition& given : pass.transitions) {
    if (given.later != later) continue;
    Transition transition{
        layers_of(*given.image, given.layers), given.discards_contents, {}, given.earlier == kOutside};
    bool is_stated = false;
    for (const SubpassDependency& dependency : pass.dependencies) {
      if (carries(dependency, given)) transition.dependencies.push_back(dependency_of(queue, dependency));
      is_stated |= dependency.earlier == given.earlier && dependency.later == later;
    }
    if (!is_stated && (given.earlier == kOutside || later == kOutside)) {
      const SubpassDependency implicit{given.earlier, later, later == kOutside ? kImplicitExit : kImplicitEntry};
      applied.emplace_back(transition.dependencies.emplace_back(dependency_of(queue, implicit)), transition.bytes);
    }
    transitions.push_back(std::move(transition));
  }
  for (const SubpassDependency& dependency : pass.dependencies) {
    if (dependency.later == later && dependency.earlier != later)
      applied.emplace_back(dependency_of(queue, dependency), Ranges{kAllMemory});
  }
  for (const auto& [dependency, ranges] : applied) {
    for (const Range& range : ranges) apply(frontier, dependency, range);
  }
  return transitions;
}

Transitions VulkanOrder::begin_subpass(uint32_t queue, const BeginRenderPassCommand& pass, uint32_t index) {
  Queue& state = queue_at(queue);
  if (index == 0) state.render_pass = now_;
  state.subpass = now_;
  state.subpasses.push_back(state.outside.begin_subpass(next_subpass_strand(state, pass.subpasses.size())));
  return cross_into(state, state.current(), pass, index);
}

Transitions VulkanOrder::end_render_pass(uint32_t queue, const BeginRenderPassCommand& pass) {
  Queue& state = queue_at(queue);
  Transitions transitions = cross_into(state, state.outside, pass, kOutside);
  for (const Frontier& subpass : state.subpasses) state.outside.end_subpass(subpass);
  state.subpasses.clear();
  state.render_pass = state.subpass = 0;
  return transitions;
}

}  // namespace lanewise::hazards
