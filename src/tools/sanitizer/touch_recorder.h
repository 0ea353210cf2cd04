#pragma once

#include "runtime/unwritten.h"
#include "tools/sanitizer/record.h"

namespace lanewise::sanitizer {

// Adds the accesses that one thread traces to a dispatch's Touches, and marks the bytes that they write as written.
class TouchRecorder {
 public:
  // `marks_written` says for each of the plan's ways whether its memory may have unwritten bytes.
  TouchRecorder(const InstrumentedLayout& plan, Touches& touches, const std::vector<bool>& marks_written);

  // Most records continue the range of the last one from the same access, so such a range is only extended here.
  void add(const Record& record) {
    Access& access = accesses_[record.index()];
    const uint64_t lanes = record.active() >> record.first_active_lane();
    const bool is_one_range =
        record.is_strided() && (record.stride() == 0 || (record.stride() == access.bytes && is_low_mask(lanes)));
    if (!is_one_range) {
      add_lanes(record, access);
      return;
    }
    const uint64_t begin = record.address(record.first_active_lane());
    const uint64_t end = record.address(record.last_active_lane()) + access.bytes;
    if (access.begin <= begin && begin <= access.end) {
      access.end = std::max(access.end, end);
    } else {
      start_range(access, begin, end);
    }
  }

  // Brings the touches and the written bits up to date.
  void catch_up();

 private:
  // Holds this thread's state for one TracedAccess.
  struct Access {
    TouchedBytes::Marker marker;
    uint32_t bytes = 0;
    bool marks_written = false;
    // These bytes are yet to be marked. If there are none, the range is one that no address can continue.
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;
    std::shared_ptr<WrittenBits> written;  // This is the record that was used last.
  };

  static void add_lanes(const Record& record, Access& access);
  void start_range(Access& access, uint64_t begin, uint64_t end);
  static void mark_range(Access& access);
  static void mark(Access& access, uint64_t line, ByteMask mask);

  std::vector<Access> accesses_;
  std::vector<Access*> unfinished_;
};

}  // namespace lanewise::sanitizer
