#include "tools/sanitizer/touch_recorder.h"

namespace lanewise::sanitizer {

TouchRecorder::TouchRecorder(const InstrumentedLayout& plan, Touches& touches, const std::vector<bool>& marks_written) {
  accesses_.reserve(plan.accesses.size());
  for (const TracedAccess& it : plan.accesses) {
    // An access to shared memory never comes here, but keeps its place in the list.
    TouchedBytes* bytes = it.is_shared() ? nullptr : &touches.parts[it.way].bytes;
    accesses_.push_back({{bytes, it.place}, it.bytes, bytes != nullptr && marks_written[it.way]});
  }
}

inline void TouchRecorder::mark(Access& access, uint64_t line, ByteMask mask) {
  access.marker.add(line, mask);
  if (!access.marks_written) return;
  const uint64_t address = (line * kLineBytes) + trailing_zeros(mask);
  if (access.written == nullptr || address - start_of(access.written->bytes()) >= access.written->bytes().size())
    access.written = written_bits_at(address);
  if (access.written != nullptr) access.written->set(line, mask);
}

void TouchRecorder::add_lanes(const Record& record, Access& access) {
  uint64_t current = 0;
  ByteMask gathered = 0;
  record.for_each_lane([&](uint32_t lane) {
    const uint64_t address = record.address(lane);
    for_each_line(address, address + access.bytes, [&](uint64_t line, ByteMask mask) {
      if (line != current && gathered != 0) mark(access, current, std::exchange(gathered, 0));
      current = line;
      gathered |= mask;
    });
  });
  mark(access, current, gathered);
  access.marker.pause();
}

void TouchRecorder::mark_range(Access& access) {
  for_each_line(access.begin, access.end, [&](uint64_t line, ByteMask mask) { mark(access, line, mask); });
  access.marker.pause();
}

void TouchRecorder::start_range(Access& access, uint64_t begin, uint64_t end) {
  if (access.end == 0) {
    unfinished_.push_back(&access);
  } else {
    mark_range(access);
  }
  access.begin = begin;
  access.end = end;
}

void TouchRecorder::catch_up() {
  for (Access* access : unfinished_) {
    mark_range(*access);
    access->begin = UINT64_MAX;
    access->end = 0;
  }
  unfinished_.clear();
}

}  // namespace lanewise::sanitizer
