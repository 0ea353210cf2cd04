#include "tools/sanitizer/races/detector.h"

namespace lanewise::sanitizer {
namespace {

// Returns the rule for the owners of a line's bytes, where the record's lanes are evenly spaced.
Owners owners_of(uint64_t line, Record record) {
  const auto distance = static_cast<int64_t>((line * kLineBytes) - record.address(0));
  const auto stride = static_cast<uint64_t>(record.stride());
  int64_t lane = std::has_single_bit(stride) ? distance >> trailing_zeros(stride) : distance / record.stride();
  if (lane * record.stride() > distance) --lane;
  return {static_cast<uint16_t>(record.invocation(0) + lane), static_cast<uint8_t>(record.stride()),
          static_cast<uint8_t>(distance - (lane * record.stride()))};
}

}  // namespace

RaceDetector::RaceDetector(const Describer& describer, RaceScope& scope, const std::vector<bool>& is_watched,
                           std::function<void(const Race&)> report)
    : describer_(describer),
      plan_(describer.plan),
      scope_(scope),
      is_watched_(is_watched),
      report_(std::move(report)),
      watches_device_(std::ranges::count(is_watched, true) != 0),
      watches_shared_(plan_.shared_bytes != 0),
      order_(plan_, describer.subgroup_size),
      device_thread_(scope.of_this_thread()),
      device_checker_(order_, plan_.model, describer.subgroup_size, device_thread_, report_),
      shared_checker_(order_, plan_.model, describer.subgroup_size, shared_thread_, report_),
      shared_lines_(plan_.shared_bytes / kLineBytes) {}

void RaceDetector::take_number(uint32_t number) {
  order_.start_workgroup(number);
  device_thread_.workgroup.store(number, std::memory_order_relaxed);
  shared_thread_.workgroup.store(number, std::memory_order_relaxed);
}

void RaceDetector::start_workgroup(const WorkgroupId& id) {
  if (describer_.info.context().is_drawn) {
    restart();
    return;
  }
  const auto [width, height, depth] = describer_.dispatch.workgroup_count;
  const auto [x, y, z] = describer_.dispatch.first_workgroup;
  take_number(((((id[2] - z) * height) + id[1] - y) * width) + id[0] - x);
}

void RaceDetector::restart() { take_number(scope_.next_workgroup++); }

void RaceDetector::end_workgroup() {
  if (!watches_shared_) return;
  // A conflict that was excused because the values were equal may not be so in the next workgroup.
  watches_shared_ = !plan_.workgroups_are_alike || shared_checker_.has_seen_conflict();
  std::ranges::fill(shared_lines_, ShadowLine());
  shared_thread_.entries.reset();
  shared_thread_.tables.reset();
  shared_thread_.values.reset();
  shared_releases_.clear();
}

// The lanes make their atomic accesses in order, so each may acquire what the one before it released.
void RaceDetector::add_synchronizing(Record record, const TracedAccess& atomic, bool is_watched) {
  Releases& releases = atomic.is_shared() ? shared_releases_ : scope_.releases;
  current_.access = &atomic;
  record.for_each_lane([&](uint32_t lane) {
    const Party invocation(record.invocation(lane));
    const uint64_t address = record.address(lane);
    if (atomic.reads) order_.read_atomic(invocation, atomic, address, releases);
    if (is_watched) check_one(invocation, address, nullptr);
    if (atomic.writes) order_.write_atomic(invocation, atomic, address, releases);
  });
}

// A record has the lanes of each component together. This returns each lane's components together, as memory has them.
const std::byte* RaceDetector::values_by_lane(Record record, const TracedAccess& access) {
  const uint32_t size = access.value_bytes;
  if (size == access.bytes) return record.value(0, 0, size);
  transposed_.resize(size_t{record.lanes()} * access.bytes);
  std::byte* next = transposed_.data();
  for (uint32_t lane = 0; lane < record.lanes(); ++lane) {
    for (uint32_t component = 0; component * size < access.bytes; ++component, next += size) {
      // Most values are words, and a copy of a constant size is many times quicker.
      const std::byte* value = record.value(component, lane, size);
      size == sizeof(uint32_t) ? std::memcpy(next, value, sizeof(uint32_t)) : std::memcpy(next, value, size);
    }
  }
  return transposed_.data();
}

void RaceDetector::check(Record record, const TracedAccess& access) {
  current_.access = &access;
  const std::byte* values = access.is_plain_store() ? values_by_lane(record, access) : nullptr;
  const bool may_share = !access.writes || access.is_wide_atomic();
  if (record.is_strided() && record.stride() >= access.bytes && std::cmp_less_equal(record.stride(), kLineBytes)) {
    check_evenly_spaced(record, values);
  } else if (record.is_strided() && record.stride() == 0 && may_share && !plan_.model.orders_single_invocations) {
    current_.examples = {Party(record.invocation(record.first_active_lane())),
                         Party(record.invocation(record.last_active_lane()))};
    check_one(current_.examples[0].joined(current_.examples[1], describer_.subgroup_size), record.address(0), nullptr);
  } else {
    record.for_each_lane([&](uint32_t lane) {
      check_one(Party(record.invocation(lane)), record.address(lane),
                values != nullptr ? values + (size_t{lane} * access.bytes) : nullptr);
    });
  }
}

// Adds some neighbouring bytes to the current line, and moves `values` past those that were stored in them.
void RaceDetector::gather(uint64_t line, ByteMask mask, const std::byte*& values) {
  current_.line = line;
  current_.bytes |= mask;
  if (values == nullptr) return;
  if (mask == kWholeLine) {
    std::memcpy(current_.values.data(), std::exchange(values, values + kLineBytes), kLineBytes);
    return;
  }
  const unsigned first = trailing_zeros(mask);
  const auto count = static_cast<size_t>(std::bit_width(mask)) - first;
  std::memcpy(&current_.values[first], values, count);
  values += count;
}

void RaceDetector::check_evenly_spaced(Record record, const std::byte* values) {
  const auto finish_line = [&] {
    current_.owners = owners_of(current_.line, record);
    check_line();
  };
  const uint32_t bytes = current_.access->bytes;
  record.for_each_range(bytes, [&](uint32_t lane, uint64_t address, uint64_t size) {
    const std::byte* next = values != nullptr ? values + (size_t{lane} * bytes) : nullptr;
    for_each_line(address, address + size, [&](uint64_t line, ByteMask mask) {
      if (line != current_.line && current_.bytes != 0) finish_line();
      gather(line, mask, next);
    });
  });
  finish_line();
}

void RaceDetector::check_one(Party party, uint64_t address, const std::byte* values) {
  current_.owners = Owners::only(party);
  for_each_line(address, address + current_.access->bytes, [&](uint64_t line, ByteMask mask) {
    gather(line, mask, values);
    check_line();
  });
}

// A page's lock makes checking and remembering one step, so of two threads that touch a line at once, the second sees
// the first. It is kept for the rest of the record, whose other lines are likely to be in the same page.
ShadowLine& RaceDetector::lock_line(uint64_t line) {
  if (!page_lock_.owns_lock() || line / kLinesInPage != page_number_) {
    page_lock_ = {};
    page_number_ = line / kLinesInPage;
    ShadowPage& page = scope_.pages[page_number_];
    page_lock_ = std::unique_lock(page.lock);
    if (page.lines == nullptr) page.lines = device_thread_.pages.make({});
    page_ = page.lines;
  }
  return (*page_)[line % kLinesInPage];
}

void RaceDetector::check_line() {
  if (current_.access->is_shared()) {
    shared_checker_.add(shared_lines_[current_.line], current_);
  } else {
    device_checker_.add(lock_line(current_.line), current_);
  }
  current_.bytes = 0;
}

}  // namespace lanewise::sanitizer
