// The wait counters. Memory operations take effect at once in the simulator, so this tracks what the program is
// entitled to assume has finished, and throws an Objection when it touches a register that a load could still be
// writing.
#pragma once

#include <optional>
#include <vector>

#include "target/rdna/simulator/step.h"

namespace lanewise::rdna::sim {

// This is a counter's largest value. No more operations than this can be outstanding, because the hardware holds back
// one that would overflow the counter.
inline constexpr uint32_t kMaxCount = 63;

// What a wait instruction waits for. A counter that the instruction does not mention is at its maximum.
struct WaitCounts {
  uint32_t vm = kMaxCount;
  uint32_t vs = kMaxCount;
  uint32_t lgkm = kMaxCount;
};
std::optional<WaitCounts> wait_counts(const Step& step, const Gpu& gpu);

// An operation's place in each queue that it is in, counting from 1. All but scalar loads finish in order.
struct Ticket {
  uint64_t vm = 0;
  uint64_t vs = 0;
  uint64_t lds = 0;
  uint64_t scalar = 0;
};

// Tracks which of a wave's memory operations it has waited for, and objects if a result is used too early.
class Waits {
 public:
  Waits(const Gpu& gpu, uint32_t private_vgprs);

  // Throws an Objection if the step uses a register that an unfinished load may still write, and then updates the
  // counters for the step. Call it before each step runs. `lanes` are the lanes whose registers the step touches.
  void check(const Step& step, uint64_t lanes) {
    if (!loads_.empty() && (overlap(step.reads, pending_) || overlap(step.writes, pending_))) check_loads(step, lanes);
    if (!is_valu(step.format)) count(step, lanes);
  }

  const Ticket& latest() const { return latest_; }
  bool has_finished(const Ticket& ticket) const {
    return ticket.vm <= finished_.vm && ticket.vs <= finished_.vs && ticket.lds <= finished_.lds &&
           ticket.scalar <= finished_.scalar;
  }

 private:
  // Records a load that the wave has not yet waited for.
  struct Load {
    const Step* step;
    Ticket ticket;
    uint64_t lanes;
  };

  void check_loads(const Step& step, uint64_t lanes) const;
  void count(const Step& step, uint64_t lanes);
  void issue(const Step& step, uint64_t lanes);
  void wait(const WaitCounts& counts);

  Gpu gpu_;
  RegisterSet without_lanes_;  // the registers that a pending load blocks for all lanes, not only its own
  Ticket issued_;
  Ticket finished_;
  Ticket latest_;
  std::vector<Load> loads_;
  RegisterSet pending_;  // the registers that the pending loads write
};

}  // namespace lanewise::rdna::sim
