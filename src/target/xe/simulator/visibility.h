// Finds a missing fence before a barrier. A barrier does not wait for memory, so a store is "exposed" if no fence after
// it has finished when its thread arrives. Until the next barrier, another thread that touches the same bytes races
// with it.
//
// Only such a race is an error, as correct programs carry unrelated stores across barriers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "target/xe/simulator/scoreboard.h"

namespace lanewise::xe::sim {

// Checks one kind of memory: either shared memory, or all the rest.
class Visibility {
 public:
  // Records which memory an instruction of one thread touched.
  struct Access {
    std::span<const std::byte> bytes;
    uint32_t thread;
    uint32_t address;  // the instruction's address
    Request::Kind kind;
  };

  explicit Visibility(uint32_t threads) : threads_(threads) {}

  void record(const Access& access, bool has_result);
  void start_fence(uint32_t thread, uint32_t token);
  // Notes which of the thread's fences have finished. Call it before the thread takes another token, and before it
  // arrives at a barrier.
  void notice_fences(uint32_t thread, const Scoreboard& scoreboard);
  void arrive(uint32_t thread);
  // Starts the interval after a barrier, once every thread has arrived. Until the next barrier, accesses are checked
  // against the stores that were unfenced when their threads arrived.
  void release();

 private:
  // Records a fence that has been sent, and the scoreboard token that says when it has finished.
  struct Fence {
    uint32_t token;
    size_t stores;  // how many of the unfenced stores came before it
  };

  // Tracks the accesses of one thread that no finished fence has yet ordered.
  struct ThreadState {
    std::vector<Access> unfenced;
    std::vector<Fence> fences;
    bool has_fenced = false;  // a fence has finished since the last barrier
    // The thread has stored something since that fence, which may have told the others that they can go on.
    bool has_signalled = false;
  };

  void check(const Access& access) const;

  std::vector<ThreadState> threads_;
  std::vector<Access> arriving_;
  std::vector<Access> exposed_;  // in order of address
};

}  // namespace lanewise::xe::sim
