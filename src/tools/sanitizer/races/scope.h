#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "tools/sanitizer/races/happens_before.h"
#include "tools/sanitizer/races/shadow.h"

namespace lanewise::sanitizer {

// Holds the race detector's state for one dispatch or one draw, which all threads share. The shadow is found by
// address, so every way of reaching the same bytes meets the same entries.
struct RaceScope {
  ShadowThread& of_this_thread() {
    const std::scoped_lock lock(threads_mutex);
    return threads[std::this_thread::get_id()];
  }

  PageTable<ShadowPage> pages;
  std::mutex threads_mutex;
  std::map<std::thread::id, ShadowThread> threads;
  // A thread holds this from before it makes an atomic access until it has noted what that released.
  std::mutex atomics_mutex;
  Releases releases;

  // The rest are for a draw, which runs on one thread.
  uint32_t next_workgroup = 0;
  std::set<std::pair<uint64_t, uint64_t>> written_extents;  // Its stages so far may write from each start to its end.
  std::set<std::shared_ptr<const void>> plans;              // The entries point into these.
};

}  // namespace lanewise::sanitizer
