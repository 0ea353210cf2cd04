#include "tools/hazards/opencl_checker.h"

#include <fmt/format.h>

#include <unordered_set>

#include "tools/hazards/boxes.h"
#include "tools/hazards/command_accesses.h"

namespace lanewise::hazards {

struct EventState {
  bool follows(const Moment& other) const {
    return std::max(clock.time_of(other.strand), host.time_of(other.strand)) >= other.time;
  }

  // These are known when the command is enqueued.
  std::shared_ptr<const CommandName> name;
  uint32_t queue = 0;
  EventClock host;
  std::vector<OpenClChecker::Event> awaited;
  OpenClChecker::Event previous;  // This is the command that was enqueued before it in its queue.

  // These are known once it has started, as a user event that it waits for has no clock until then. A user event has no
  // moment of its own.
  std::optional<Moment> moment;
  EventClock clock;
};

namespace {

class EventOrder final : public Order {
 public:
  explicit EventOrder(const EventState& event) : event_(event) {}

  Ranges synchronized(const Access& earlier, const Access&, const Range& bounds) const override {
    return event_.follows(earlier.moment) ? Ranges{bounds} : Ranges();
  }
  bool supersedes(const Access& later, const Access& earlier) const override {
    return (later.writes() || !earlier.writes()) && event_.follows(earlier.moment);
  }

 private:
  const EventState& event_;
};

std::string advice_on(const Hazard& hazard) {
  const uint32_t earlier = hazard.earlier->queue;
  if (earlier == hazard.later->queue) {
    return "nothing orders the two in their out-of-order queue: the later needs the earlier's event in its wait list, "
           "or a barrier before it";
  }
  return fmt::format("nothing orders queue {} after queue {}: the later needs the earlier's event in its wait list",
                     hazard.later->queue, earlier);
}

}  // namespace

OpenClChecker::Event OpenClChecker::enqueue(QueueState& queue, const Placement& placement, std::vector<Event> wait_list,
                                            std::string_view call) {
  const std::scoped_lock lock(mutex);
  if (queue.number == 0) queue.number = ++queue_count_;
  const auto event = std::make_shared<EventState>(
      std::make_shared<const CommandName>(call, fmt::format("command {} of queue {}", ++queue.commands, queue.number),
                                          ++command_count_),
      static_cast<uint32_t>(queue.number), host_, std::move(wait_list), queue.latest);
  while (!queue.unordered.empty() && is_known_to_host(*queue.unordered.front())) queue.unordered.pop_front();
  if (queue.barrier) event->awaited.push_back(queue.barrier);
  if (placement.follows_all) std::ranges::move(std::exchange(queue.unordered, {}), std::back_inserter(event->awaited));
  if (placement.precedes_all) {
    queue.barrier = event;
  } else {
    queue.unordered.push_back(event);
  }
  queue.latest = event;
  return event;
}

OpenClChecker::Event OpenClChecker::make_user_event() { return std::make_shared<EventState>(); }

void OpenClChecker::end_user_event(const Event& event) {
  const std::scoped_lock lock(mutex);
  event->clock = host_;
}

bool OpenClChecker::is_known_to_host(const EventState& event) const {
  return event.moment && host_.time_of(event.moment->strand) >= event.moment->time;
}

void OpenClChecker::wait_on_host(const Event& event) {
  const std::scoped_lock lock(mutex);
  host_.join(event->clock);
}

// A command that another thread has enqueued since may have no clock yet. The commands that it awaits then stand for
// it.
void OpenClChecker::finish(QueueState& queue) {
  const std::scoped_lock lock(mutex);
  std::vector<const EventState*> pending = {queue.barrier.get()};
  for (const Event& event : queue.unordered) pending.push_back(event.get());
  std::unordered_set<const EventState*> seen = {nullptr};
  while (!pending.empty()) {
    const EventState* event = pending.back();
    pending.pop_back();
    if (!seen.insert(event).second) continue;
    host_.join(event->clock);
    for (const Event& awaited : event->awaited) pending.push_back(awaited.get());
  }
}

// The command continues the strand of any command that it follows and that is still the last of its strand.
Moment OpenClChecker::start(EventState& event) {
  if (event.moment) return *event.moment;
  std::vector<Event> candidates = std::exchange(event.awaited, {});
  for (const Event& awaited : candidates) event.clock.join(awaited->clock);
  candidates.push_back(std::move(event.previous));
  auto strand = static_cast<uint32_t>(strand_ends_.size());
  for (const Event& candidate : candidates) {
    const auto moment = candidate ? candidate->moment : std::nullopt;
    if (!moment || !event.follows(*moment) || strand_ends_[moment->strand] != moment->time) continue;
    strand = moment->strand;
    break;
  }
  if (strand == strand_ends_.size()) strand_ends_.emplace_back();
  strand_ends_[strand] = ++now_;
  event.clock.add(strand, now_);
  return event.moment.emplace(strand, now_);
}

void OpenClChecker::stamp(EventState& event, Access& access) {
  access.command = event.name;
  access.queue = event.queue;
  access.moment = start(event);
}

void OpenClChecker::add(EventState& event, Accesses accesses) {
  for (AccessedBytes& each : accesses) stamp(event, each.access);
  check_against_mappings(event, accesses);
  report(history.add(std::move(accesses), EventOrder(event)));
}

// Unordered commands may run either way round, but the program means them in the order in which it enqueued them.
void OpenClChecker::report(Hazards hazards) {
  for (Hazard& hazard : hazards) {
    if (hazard.earlier->command->number > hazard.later->command->number) std::swap(hazard.earlier, hazard.later);
  }
  reporter.report(hazards, advice_on);
  note_command();
}

// A transfer may use a mapped pointer as its host's memory, which is how programs get pinned memory. A command that
// does not follow the map command is left to the history.
void OpenClChecker::check_against_mappings(const EventState& event, const Accesses& accesses) {
  Hazards hazards;
  for (const auto& [access, bytes] : accesses) {
    for (const Mapping& mapping : mappings_) {
      const bool conflicts = access.role != Role::host_side && (access.writes() || mapping.access->writes());
      if (!conflicts || !event.follows(mapping.access->moment)) continue;
      const Ranges shared = intersection(bytes, mapping.bytes);
      if (!shared.empty()) hazards.push_back({mapping.access, std::make_shared<const Access>(access), shared.front()});
    }
  }
  reporter.report(hazards, [](const Hazard&) { return "the memory is still mapped: it must be unmapped first"; });
}

void OpenClChecker::run(const Event& event, const DispatchCommand& dispatch, const Execute& execute) {
  Accesses accesses;
  run_shaders(execute, [&](const auto& touches) { add_dispatch(touches, dispatch, accesses); });
  const std::scoped_lock lock(mutex);
  add(*event, std::move(accesses));
}

void OpenClChecker::run(const Event& event, const CopyCommand& copy, HostSide host_side, const Execute& execute) {
  execute();
  Accesses accesses = accesses_of(copy);
  if (host_side != HostSide::neither) accesses[host_side == HostSide::source ? 0 : 1].access.role = Role::host_side;
  const std::scoped_lock lock(mutex);
  contents.copy(copy);
  contents.finish_command();
  add(*event, std::move(accesses));
}

void OpenClChecker::run(const Event& event, const FillCommand& fill, const Execute& execute) {
  execute();
  Contents::write(rows_of(fill.to));
  const std::scoped_lock lock(mutex);
  add(*event, accesses_of(fill));
}

// The host may use the memory at any time in between, so the map and the unmap each count as that access.
void OpenClChecker::run(const Event& event, const MapCommand& map) {
  const std::scoped_lock lock(mutex);
  Access access{.role = Role::mapping};
  (map.writes ? access.usage.write_flag : access.usage.read_flag) = 1;
  stamp(*event, access);
  const Mapping mapping{std::make_shared<const Access>(access), rows_of(map.box)};
  Hazards hazards = history.add({{std::move(access), mapping.bytes}}, EventOrder(*event));
  if (map.unmaps) {
    close(mapping);
    // Any other command that ran before the unmap has been reported against the map.
    std::erase_if(hazards, [](const Hazard& hazard) { return hazard.earlier->role == Role::plain; });
  } else {
    if (map.discards_contents) contents.discard(mapping.bytes);
    open(mapping);
  }
  report(std::move(hazards));
}

void OpenClChecker::open(const Mapping& mapping) {
  mappings_.push_back(mapping);
  contents.finish_command();
  note_mapping();
  if (!mapping.access->writes()) return;
  for (const Range& row : mapping.bytes) contents.map(row);
}

void OpenClChecker::close(const Mapping& mapping) {
  const auto is_same = [&](const Mapping& it) {
    return it.bytes == mapping.bytes && it.access->writes() == mapping.access->writes();
  };
  if (const auto found = std::ranges::find_if(mappings_, is_same); found != mappings_.end()) mappings_.erase(found);
  if (!mapping.access->writes()) return;
  for (const Range& row : mapping.bytes) {
    contents.find_host_writes(row);
    contents.unmap(row);
  }
}

void OpenClChecker::end(const Event& event) {
  const std::scoped_lock lock(mutex);
  start(*event);
}

void OpenClChecker::forget_memory(const Range& range) {
  std::erase_if(mappings_, [&](const Mapping& it) { return !hull_of(it.bytes).within(range).is_empty(); });
}

}  // namespace lanewise::hazards
