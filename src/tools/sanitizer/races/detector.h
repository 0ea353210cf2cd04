#pragma once

#include "tools/sanitizer/races/line_checker.h"
#include "tools/sanitizer/races/scope.h"
#include "tools/sanitizer/record.h"

namespace lanewise::sanitizer {

// Looks for races in the accesses that one thread traces. It cuts each record into lines, for LineChecker.
class RaceDetector {
 public:
  // `is_watched` says for each of the plan's accesses to a buffer or an image whether it could race.
  RaceDetector(const Describer& describer, RaceScope& scope, const std::vector<bool>& is_watched,
               std::function<void(const Race&)> report);

  void start_workgroup(const WorkgroupId& id);
  // Treats the accesses that follow as those of other invocations. It is for a draw, which has no shared memory.
  void restart();
  void end_workgroup();

  // Says whether anything in this workgroup could race. If not, the detector needs none of its records.
  bool is_needed() const { return watches_device_ || watches_shared_; }
  void add(Record record) {
    const TracedAccess& access = plan_.accesses[record.index()];
    const bool is_watched = access.is_shared() ? watches_shared_ : is_watched_[record.index()];
    if (access.is_atomic && plan_.model.synchronizes) {
      add_synchronizing(record, access, is_watched);
    } else if (is_watched) {
      check(record, access);
    }
    if (page_lock_.owns_lock()) page_lock_.unlock();
  }
  // Lets the other threads go on, after a failure in this one.
  void abandon() { page_lock_ = {}; }
  HappensBefore& order() { return order_; }

 private:
  void take_number(uint32_t number);
  void add_synchronizing(Record record, const TracedAccess& atomic, bool is_watched);
  void check(Record record, const TracedAccess& access);
  void check_evenly_spaced(Record record, const std::byte* values);
  void check_one(Party party, uint64_t address, const std::byte* values);
  const std::byte* values_by_lane(Record record, const TracedAccess& access);
  void gather(uint64_t line, ByteMask mask, const std::byte*& values);
  ShadowLine& lock_line(uint64_t line);
  void check_line();

  const Describer& describer_;
  const InstrumentedLayout& plan_;
  RaceScope& scope_;
  const std::vector<bool>& is_watched_;
  std::function<void(const Race&)> report_;
  bool watches_device_;
  bool watches_shared_;
  HappensBefore order_;

  ShadowThread& device_thread_;
  LineChecker device_checker_;
  uint64_t page_number_ = 0;
  PageOfLines* page_ = nullptr;
  std::unique_lock<SpinLock> page_lock_;
  // Shared memory has a shadow of its own, which is emptied for each workgroup.
  ShadowThread shared_thread_;
  LineChecker shared_checker_;
  std::vector<ShadowLine> shared_lines_;
  Releases shared_releases_;

  LineAccess current_;
  std::vector<std::byte> transposed_;
};

}  // namespace lanewise::sanitizer
