// Finds a missing wait before a barrier. s_barrier does not wait for memory, so an access that is unfinished when its
// wave arrives is "exposed": until the next barrier, another wave that touches the same bytes races with it.
//
// Only such a race is an error, as correct programs carry unrelated accesses across barriers. A wave may also wait
// after the barrier and then signal that through memory; a wave that reads the signal is ordered after the access.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "target/rdna/simulator/waits.h"

namespace lanewise::rdna::sim {

// The bytes that one instruction's lanes touch in one kind of memory.
class Footprint {
 public:
  explicit Footprint(uint32_t bytes) : bytes_(bytes) {}

  void add(const std::byte* pointer);
  bool is_empty() const { return count_ == 0; }
  bool meets(const Footprint& other) const;

 private:
  std::array<uintptr_t, 64> starts_{};
  uint32_t count_ = 0;
  uint32_t bytes_;
  uintptr_t lowest_ = UINTPTR_MAX;
  uintptr_t highest_ = 0;
};

// Records which memory an instruction of one wave touched.
struct Access {
  const Step* step;
  uint32_t wave;
  Ticket ticket;  // its place in the one wait queue that serves this kind of memory
  Footprint footprint;
};

// Detects accesses by different waves that a barrier fails to order, because one of them was not waited for.
class Visibility {
 public:
  explicit Visibility(uint32_t waves) : unfinished_(waves) {}

  // Throws an Objection if the access races with one that another wave left unfinished at the last barrier, and
  // otherwise remembers it. `waits` must belong to the wave that makes the access.
  void record(const Access& access, const Waits& waits);
  void arrive(uint32_t wave, const Waits& waits);
  // Opens the barrier, once every wave has arrived or ended. Later accesses are then checked against those that were
  // unfinished at this barrier, and no longer against those of the previous one.
  void release();

 private:
  // Records an access that was still unfinished when its wave reached a barrier.
  struct Exposed {
    Access access;
    std::vector<Footprint> signals;  // what its wave has written since the access finished
    uint32_t ordered_waves;          // a bit for each wave that is ordered after the access
  };

  static void check(const Access& access, const Waits& waits, Exposed& exposed);

  std::vector<std::deque<Access>> unfinished_;  // each wave's accesses, some of which may have finished by now
  std::vector<Exposed> arriving_;
  std::vector<Exposed> exposed_;
};

}  // namespace lanewise::rdna::sim
