#pragma once

#include <cstring>

#include "abi/trace.h"
#include "support/lines.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// Reads one record in a TraceBuffer. It is small enough to be passed by value.
class Record {
 public:
  explicit Record(const std::byte* start) : start_(start), shape_(read<TraceRecord::Shape>(0)) {}

  uint32_t size() const { return shape_.bytes; }
  Role role() const { return static_cast<Role>(shape_.label & low_bits(kRoleBits)); }
  uint32_t index() const { return shape_.label >> kRoleBits; }

  uint64_t active() const { return read<uint64_t>(offsetof(TraceRecord, active)); }
  uint32_t lanes() const { return shape_.lanes; }
  uint32_t invocation(uint32_t lane) const { return read<uint32_t>(offsetof(TraceRecord, first_invocation)) + lane; }
  uint32_t first_active_lane() const { return trailing_zeros(active()); }
  uint32_t last_active_lane() const { return static_cast<uint32_t>(std::bit_width(active())) - 1; }
  void for_each_lane(const std::invocable<uint32_t> auto& visit) const {
    for (uint64_t left = active(); left != 0; left &= left - 1) visit(trailing_zeros(left));
  }

  // Says whether each lane's address is stride() more than that of the lane before it.
  bool is_strided() const { return shape_.form == TraceRecord::Form::strided; }
  int64_t stride() const { return read<int32_t>(offsetof(TraceRecord, stride)); }
  uint64_t address(uint32_t lane) const {
    if (is_strided()) return base() + (lane * stride());
    if (shape_.form == TraceRecord::Form::offsets)
      return base() + read<int32_t>(sizeof(TraceRecord) + (lane * sizeof(int32_t)));
    return read<uint64_t>(sizeof(TraceRecord) + (lane * sizeof(uint64_t)));
  }
  // Calls `visit` with the first lane, the address and the size of each range that accesses of this size cover. A range
  // is one lane's, or that of neighbouring lanes whose bytes adjoin.
  void for_each_range(uint32_t bytes, const std::invocable<uint32_t, uint64_t, uint64_t> auto& visit) const {
    if (is_strided() && stride() == bytes) {
      for_each_run_of_bits(active(), [&](uint32_t lane, uint64_t count) { visit(lane, address(lane), count * bytes); });
    } else {
      for_each_lane([&](uint32_t lane) { visit(lane, address(lane), bytes); });
    }
  }

  // Returns where one lane's value of one operand is, if each value has this size.
  const std::byte* value(uint32_t operand, uint32_t lane, uint32_t bytes) const {
    return start_ + TraceRecord::start_of_values(shape_.form, lanes()) + (size_t{(operand * lanes()) + lane} * bytes);
  }

 private:
  template <class T>
  T read(size_t offset) const {
    T value;
    std::memcpy(&value, start_ + offset, sizeof(value));
    return value;
  }
  uint64_t base() const { return read<uint64_t>(offsetof(TraceRecord, base)); }

  const std::byte* start_;
  TraceRecord::Shape shape_;
};

}  // namespace lanewise::sanitizer
