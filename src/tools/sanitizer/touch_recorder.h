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
  [[gnu::always_inline]] void add(Record record) {
    Access& access = accesses_[record.index()];
    if (access.bytes == 0) return;
    const uint32_t first = record.first_active_lane();
    const int64_t stride = record.stride();
    if (!record.is_strided() || (stride != 0 && (stride != access.bytes || !is_low_mask(record.active() >> first)))) {
      add_lanes(record, access);
      return;
    }
    const uint64_t begin = record.address(first);
    const uint64_t end = record.address(record.last_active_lane()) + access.bytes;
    if (access.begin > begin || begin > access.end) {
      start_range(access, begin, end);
    } else if (end > access.end) {
      // The shader seems to be streaming through this memory. The processor would otherwise fetch none of it meanwhile.
      for (; access.end < end; access.end += kLineBytes) __builtin_prefetch(std::bit_cast<void*>(access.end + kAhead));
      access.end = end;
    }
  }

  // Brings the touches and the written bits up to date.
  void catch_up();

 private:
  static constexpr uint64_t kAhead = 2048;

  // Holds this thread's state for one TracedAccess.
  struct Access {
    uint32_t bytes = 0;  // This is 0 for shared memory, which the host never sees.
    bool marks_written = false;
    // These bytes are yet to be marked. If there are none, the range is one that no address can continue.
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;
    TouchedBytes::Marker marker;
    std::shared_ptr<WrittenBits> written;  // This is the record that was used last.
  };

  static void add_lanes(Record record, Access& access);
  void start_range(Access& access, uint64_t begin, uint64_t end);
  static void mark_range(Access& access);
  static void mark_written(Access& access, uint64_t line, ByteMask mask);

  std::vector<Access> accesses_;
  std::vector<Access*> unfinished_;
};

}  // namespace lanewise::sanitizer
