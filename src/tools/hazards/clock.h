// The vector clocks that say what Vulkan's synchronization has placed before what.
//
// A strand is a sequence of commands in submission order: those of one queue outside render passes, or those of a
// subpass. The first scope of a dependency is always "these stages of everything on these strands so far". So one time
// for each stage of each strand describes all that precedes a point, however many commands there were.
#pragma once

#include <array>
#include <vector>

#include "tools/hazards/scopes.h"

namespace lanewise::hazards {

// The commands of a device are numbered from 1, in the order in which they run.
using Time = uint64_t;

// Says when something happens.
struct Moment {
  uint32_t strand = 0;
  Time time = 0;
  Stages stages = 0;
  // A barrier's own operations, such as a layout transition, happen in no stage. For those, `stages` is the barrier's
  // second scope, and they precede whatever is chained to any stage of it.
  bool is_of_barrier = false;
};

class Clock {
 public:
  bool follows(const Moment& moment) const { return has_reached(moment, kFollowed); }
  // Returns whether a semaphore or a fence lies between the moment and this clock. Those make every write available,
  // and visible to every access.
  bool has_flushed(const Moment& moment) const { return has_reached(moment, kFlushed); }
  bool includes(const Clock& other) const;

  // Adds the moment, in each of its stages, and everything that was earlier in those stages of its strand.
  void add(const Moment& moment);
  void join(const Clock& other);
  void flush();

 private:
  // A strand has a time for each stage of its commands and for each stage of its barriers, and then both again for
  // what has been flushed.
  static constexpr uint32_t kFollowed = 0;
  static constexpr uint32_t kFlushed = 2 * stage::kCount;
  using Times = std::array<Time, size_t{2} * kFlushed>;

  bool has_reached(const Moment& moment, uint32_t first) const;

  std::vector<Times> strands_;
};

// Holds what precedes each stage of the next command of a queue or a subpass.
class Frontier {
 public:
  explicit Frontier(uint32_t strand) : strands_{strand} {}

  uint32_t strand() const { return strands_.front(); }
  const Clock& before(Stages stages) const;
  // Returns what a dependency at `now` waits for: these stages of the earlier commands, and all that is chained to
  // them.
  Clock first_scope(Stages stages, Time now) const;
  // Places `first`, and the barrier's own operations, before these stages of all later commands.
  void order(const Clock& first, Stages stages, Time now);

  // A subpass starts with all that precedes its render pass. What it then waits for does not precede the commands
  // after the render pass, but their barriers can chain to it.
  Frontier begin_subpass(uint32_t strand);
  void end_subpass(const Frontier& subpass);

 private:
  std::vector<uint32_t> strands_;  // The strand of its own commands is followed by those of its subpasses.
  std::array<Clock, stage::kCount> before_;
  std::array<Clock, stage::kCount> before_subpasses_;
};

}  // namespace lanewise::hazards
