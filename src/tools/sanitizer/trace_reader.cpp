#include "tools/sanitizer/trace_reader.h"

namespace lanewise::sanitizer {

TraceReader::TraceReader(const CheckedDispatch& checked, std::byte* thread_memory)
    : checked_(checked),
      plan_(checked.describer.plan),
      context_{thread_memory, checked.memory},
      touches_(plan_, checked.touches, checked.marks_written),
      detector_(checked.describer, checked.races, checked.is_watched,
                [this](const Race& race) { checked_.collector.add(race); }),
      barriers_(checked.describer, detector_.order(),
                [this](const Event& event) { checked_.collector.add(event, workgroup_); }) {}

void TraceReader::start_workgroup(const WorkgroupId& id) {
  workgroup_ = id;
  detector_.start_workgroup(id);
  barriers_.start_workgroup();
}

void TraceReader::end_workgroup(const TraceBuffer& buffer) {
  read(buffer);
  atomics_lock_ = {};
  detector_.end_workgroup();
}

void TraceReader::read_event(Record record) {
  const Site& site = plan_.sites[record.index()];
  if (site.kind->answer != nullptr) catch_up();
  record.for_each_lane([&](uint32_t lane) {
    const uint64_t flags = record.address(lane);
    Event event{.site = record.index(),
                .invocation = record.invocation(lane),
                .is_of_helper = (flags & Event::kHelperFlag) != 0,
                .is_defined = (flags & Event::kDefinedFlag) != 0};
    for (uint32_t i = 0; i < (flags & Event::kCountMask); ++i)
      std::memcpy(&event.operands[i], record.value(i, lane, sizeof(uint32_t)), sizeof(uint32_t));
    if (site.kind->answer == nullptr || site.kind->answer(event, site, context_))
      checked_.collector.add(event, workgroup_);
  });
}

inline void TraceReader::read_synchronization(Record record) {
  const Role role = record.role();
  if (role == Role::arrival) {
    barriers_.arrive(record, plan_.barriers[record.index()]);
  } else if (role == Role::departure) {
    barriers_.depart(record, plan_.barriers[record.index()]);
  } else if (role == Role::fence) {
    const Fence& fence = plan_.fences[record.index()];
    record.for_each_lane([&](uint32_t lane) { detector_.order().pass_fence(Party(record.invocation(lane)), fence); });
  } else if (role == Role::restart) {
    detector_.restart();
  }
}

void TraceReader::read(const TraceBuffer& buffer) {
  if (buffer.used == 0) return;
  const bool may_race = detector_.is_needed();
  Role role{};
  for (const std::byte *at = buffer.bytes.data(), *end = at + buffer.used; at < end;) {
    const Record record(at);
    at += record.size();
    role = record.role();
    if (record.active() == 0) continue;
    if (role == Role::access) {
      touches_.add(record);
      if (may_race) detector_.add(record);
    } else if (role == Role::event) {
      read_event(record);
    } else {
      read_synchronization(record);
    }
  }
  if (role != Role::lock) {
    atomics_lock_ = {};
    return;
  }
  // Once the atomic is done, another thread may read what this one has written so far.
  catch_up();
  if (detector_.is_needed() && !atomics_lock_.owns_lock())
    atomics_lock_ = std::unique_lock(checked_.races.atomics_mutex);
}

}  // namespace lanewise::sanitizer
