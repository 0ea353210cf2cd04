#include "tools/sanitizer/touch_recorder.h"

namespace lanewise::sanitizer {

TouchRecorder::TouchRecorder(const InstrumentedLayout& plan, Touches& touches, const std::vector<bool>& marks_written) {
  accesses_.reserve(plan.accesses.size());
  for (const TracedAccess& it : plan.accesses) {
    if (it.is_shared()) {
      accesses_.push_back({.marker = {nullptr, 0, this}});
    } else {
      accesses_.push_back({.bytes = it.bytes,
                           .marks_written = marks_written[it.way],
                           .marker = {&touches.parts[it.way].bytes, it.place, this}});
    }
  }
}

void TouchRecorder::mark_written(Access& access, uint64_t line, ByteMask mask) {
  const uint64_t address = (line * kLineBytes) + trailing_zeros(mask);
  if (access.written == nullptr || address - start_of(access.written->bytes()) >= access.written->bytes().size())
    access.written = written_bits_at(address);
  if (access.written != nullptr) access.written->set(line, mask);
}

void TouchRecorder::add_lanes(Record record, Access& access) {
  // No access is longer than a line, so each lane has bytes in at most two.
  const uint32_t bytes = access.bytes;
  const ByteMask at_start = low_bits(bytes);
  const auto mark = [&](uint64_t line, ByteMask mask) {
    access.marker.add(line, mask);
    if (access.marks_written) mark_written(access, line, mask);
  };
  uint64_t line = record.address(record.first_active_lane()) / kLineBytes;
  ByteMask mask = 0;
  for (uint64_t lanes = record.active(); lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = record.address(trailing_zeros(lanes));
    if (address / kLineBytes != line) mark(std::exchange(line, address / kLineBytes), std::exchange(mask, 0));
    const uint64_t first = address % kLineBytes;
    mask |= at_start << first;
    if (first + bytes > kLineBytes) mark(line + 1, at_start >> (kLineBytes - first));
  }
  mark(line, mask);
}

inline void TouchRecorder::mark_range(Access& access) {
  access.marker.add_range(access.begin, access.end);
  if (access.marks_written)
    for_each_line(access.begin, access.end, [&](uint64_t line, ByteMask mask) { mark_written(access, line, mask); });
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
