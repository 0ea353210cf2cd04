#pragma once

#include "tools/sanitizer/dispatch_memory.h"
#include "tools/sanitizer/event_collector.h"
#include "tools/sanitizer/races/barriers.h"
#include "tools/sanitizer/races/detector.h"
#include "tools/sanitizer/touch_recorder.h"

namespace lanewise::sanitizer {

// Holds what all the threads of one dispatch share.
struct CheckedDispatch {
  const Describer& describer;
  const DispatchMemory& memory;
  EventCollector& collector;
  RaceScope& races;
  Touches& touches;
  std::vector<bool> marks_written;  // by way
  // For each traced access to a buffer or an image, this says whether it could race in this dispatch.
  std::vector<bool> is_watched;
};

// Reads the records of one thread in the order in which they were written, and passes each to whatever needs it.
class TraceReader {
 public:
  TraceReader(const CheckedDispatch& checked, std::byte* thread_memory);

  void start_workgroup(const WorkgroupId& id);
  bool looks_for_races() const { return detector_.is_needed(); }
  void read(const TraceBuffer& buffer);
  void end_workgroup(const TraceBuffer& buffer);
  // Brings the touches and the written bits up to date with the records that have been read.
  void catch_up() { touches_.catch_up(); }
  // Lets the other threads go on, after a failure in this one.
  void abandon() {
    atomics_lock_ = {};
    detector_.abandon();
  }

 private:
  void read_event(Record record);
  void read_synchronization(Record record);

  const CheckedDispatch& checked_;
  const InstrumentedLayout& plan_;
  EventContext context_;
  WorkgroupId workgroup_{};
  TouchRecorder touches_;
  RaceDetector detector_;
  BarrierWatcher barriers_;
  std::unique_lock<std::mutex> atomics_lock_;
};

}  // namespace lanewise::sanitizer
