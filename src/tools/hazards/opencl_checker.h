// Checks OpenCL's commands for hazards, and follows which of its memory they have written.
//
// OpenCL has no stages and no availability: a command sees all the work of the commands that ended before it started.
// It is known to start after those in its wait list, after those that its queue makes it follow, and after those that
// the host had seen end when it was enqueued.
#pragma once

#include "tools/hazards/checker.h"
#include "tools/hazards/event_clock.h"
#include "tools/hazards/opencl_events.h"

namespace lanewise::hazards {

class OpenClChecker final : public Checker {
 public:
  using Event = std::shared_ptr<EventState>;

  // Says how a command takes its place in its queue.
  struct Placement {
    bool follows_all;   // It follows all the earlier commands.
    bool precedes_all;  // All the later commands follow it.
  };

  // Says which box of a copy is the host's memory, if either is.
  enum class HostSide : uint8_t { neither, source, target };

  explicit OpenClChecker(const sanitizer::Options& given) : Checker(given, WatchesHost::no) {}

  Event enqueue(QueueState& queue, const Placement& placement, std::vector<Event> wait_list, std::string_view call);
  static Event make_user_event();
  void end_user_event(const Event& event);
  // These say that the host has learnt of the end of a command, or of those in a queue.
  void wait_on_host(const Event& event);
  void finish(QueueState& queue);

  // These check a command whose waits have ended. `execute` carries it out.
  void run(const Event& event, const DispatchCommand& dispatch, const Execute& execute);
  void run(const Event& event, const CopyCommand& copy, HostSide host_side, const Execute& execute);
  void run(const Event& event, const FillCommand& fill, const Execute& execute);
  void run(const Event& event, const MapCommand& map);
  // Every command must come here before its event ends, even one that has no work or that failed.
  void end(const Event& event);

 private:
  // A mapping is open from the end of its map command to the start of its unmap command.
  struct Mapping {
    std::shared_ptr<const Access> access;
    Ranges bytes;
  };

  void forget_memory(const Range& range) override;
  Moment start(EventState& event);
  void stamp(EventState& event, Access& access);
  void add(EventState& event, Accesses accesses);
  void report(Hazards hazards);
  void open(const Mapping& mapping);
  void close(const Mapping& mapping);
  void check_against_mappings(const EventState& event, const Accesses& accesses);
  bool is_known_to_host(const EventState& event) const;

  EventClock host_;
  std::vector<Time> strand_ends_;  // This has the time of the last command of each strand.
  Time now_ = 0;
  uint64_t queue_count_ = 0;
  uint64_t command_count_ = 0;
  std::vector<Mapping> mappings_;
};

}  // namespace lanewise::hazards
