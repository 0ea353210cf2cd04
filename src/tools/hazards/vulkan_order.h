// Follows the barriers, events, semaphores, fences and render passes of one Vulkan device, and says whether they order
// two accesses. The rules are those of the specification's chapter on synchronization and of its memory model.
#pragma once

#include <deque>

#include "graphics/commands.h"
#include "tools/hazards/history.h"
#include "tools/hazards/memory_dependencies.h"
#include "tools/hazards/sync_point.h"

namespace lanewise::hazards {

// A barrier or a subpass dependency that has run.
struct Dependency {
  std::shared_ptr<const Clock> waited;  // This holds what its first scope includes.
  Scope first;
  Scope second;
};

// A layout transition happens after the availability operations of its dependencies, and before their second scopes.
struct Transition {
  Ranges bytes;
  bool discards_contents;
  std::vector<Dependency> dependencies;
  bool enters_render_pass = false;
};
using Transitions = std::vector<Transition>;

class VulkanOrder {
 public:
  // Judges the accesses of the present command of one queue.
  class Judge final : public Order {
   public:
    Judge(const VulkanOrder& order, uint32_t queue, std::span<const Dependency> of_transition = {});

    Ranges synchronized(const Access& earlier, const Access& later, const Range& bounds) const override;
    bool supersedes(const Access& later, const Access& earlier) const override;
    // Says what is wrong between the two accesses of a hazard, and what would repair it.
    std::string advice_on(const Hazard& hazard) const;

   private:
    const Clock& clock_of(const Access& later) const;

    const MemoryDependencies& memory_;
    const Frontier& frontier_;
    std::span<const Dependency> of_transition_;
    Clock before_transition_;
  };

  // Moves on to the next command, or the next step of a command.
  void advance() { ++now_; }
  // Fills in where and when an access of the present command happens.
  void stamp(uint32_t queue, Access& access);
  void stamp(uint32_t queue, const Transition& transition, Access& access);

  // The host's clock holds all that it has waited for. A submission starts with that clock.
  const Clock& host() const { return host_; }
  void signal_from_host(const SyncPoint& point);
  void wait_on_host(const SyncPoint& point);
  void begin_submission(uint32_t queue, const Clock& host);

  // These two are for semaphores and fences, which are memory dependencies for all accesses.
  void signal(uint32_t queue, const SyncPoint& point, uint64_t stage_flags);
  void wait(uint32_t queue, const SyncPoint& point, uint64_t stage_flags);
  // Lets the host learn that the queue's commands so far have ended, without making their writes available.
  void mark_progress(uint32_t queue, const SyncPoint& point);
  void relay(const SyncPoint& from, const SyncPoint& to);

  Transitions barrier(uint32_t queue, const BarrierCommand& command);
  void set_event(uint32_t queue, const SetEventCommand& command);
  Transitions wait_for_events(uint32_t queue, const WaitEventCommand& command);

  Transitions begin_subpass(uint32_t queue, const BeginRenderPassCommand& pass, uint32_t index);
  Transitions end_render_pass(uint32_t queue, const BeginRenderPassCommand& pass);

  // Drops what is known about the objects or the memory at these addresses.
  void forget_objects(const Range& range);
  void forget_memory(const Range& range) { memory_.forget(range); }

 private:
  struct Queue {
    explicit Queue(uint32_t strand) : outside(strand) {}

    Frontier& current() { return subpasses.empty() ? outside : subpasses.back(); }
    const Frontier& current() const { return subpasses.empty() ? outside : subpasses.back(); }

    Frontier outside;
    Clock signalled;                  // A signal follows all the earlier signals of its queue.
    std::vector<Frontier> subpasses;  // These are the subpasses so far of the present render pass.
    std::deque<uint32_t> subpass_strands;
    Time render_pass = 0;
    Time subpass = 0;
  };

  Queue& queue_at(uint32_t index);
  uint32_t next_subpass_strand(Queue& queue, size_t subpass_count);
  void record_signal(const SyncPoint& point, Clock clock);
  Clock clock_of(const SyncPoint& point) const;
  std::vector<Dependency> dependencies_of(const Frontier& frontier, std::span<const Barrier> barriers) const;
  Dependency dependency_of(const Queue& queue, const SubpassDependency& given) const;
  void apply(Frontier& frontier, const Dependency& dependency, const Range& range);
  void apply(Frontier& frontier, std::span<const Barrier> barriers, std::span<const Dependency> dependencies);
  Transitions cross_into(Queue& queue, Frontier& frontier, const BeginRenderPassCommand& pass, uint32_t later);

  Time now_ = 0;
  uint32_t strand_count_ = 0;
  std::map<uint32_t, Queue> queues_;
  Clock host_;
  MemoryDependencies memory_;
  std::map<uintptr_t, std::map<uint64_t, Clock>> signals_;  // by the address of the object, and then by value
  std::map<uintptr_t, std::vector<Dependency>> set_events_;
};

}  // namespace lanewise::hazards
