// The planes of cells for the buffers of one dispatch.
#pragma once

#include "engine/kernel.h"
#include "sanitizer/plan.h"

namespace lanewise::sanitizer {

// How a module writes one of its resources.
struct Writes {
  uint32_t smallest = 0;     // of the values, but at most a word; 0 if there are none
  std::optional<Type> type;  // if all have one
};
std::vector<Writes> writes_of(const Module& module);

// Descriptors that overlap share their cells, so a race between two bindings of one buffer is seen.
class ShadowLayout {
 public:
  ShadowLayout(const Interface& interface, std::span<const Writes> writes,
               std::span<const Descriptor* const> resources);

  const std::vector<uint32_t>& granules() const { return granules_; }
  uint64_t plane_bytes() const { return plane_bytes_; }
  // By element: where its cells start in a plane.
  std::span<const uint64_t> starts(size_t resource) const { return starts_[resource]; }

 private:
  std::vector<uint32_t> granules_;
  std::vector<std::vector<uint64_t>> starts_;
  uint64_t plane_bytes_ = 0;
};

// Stamps only grow, so the cells serve one dispatch after another without being cleared. Only pages that are touched
// take memory.
class ShadowMemory {
 public:
  ShadowMemory() = default;
  ShadowMemory(const ShadowMemory&) = delete;
  ShadowMemory& operator=(const ShadowMemory&) = delete;
  ~ShadowMemory();

  // Returns the first of the workgroups' stamps.
  uint32_t prepare(uint64_t plane_bytes, uint32_t workgroups);
  std::byte* plane(size_t index) const { return start_ + (index * stride_); }

 private:
  void release();

  std::byte* start_ = nullptr;
  uint64_t stride_ = 0;
  uint32_t next_stamp_ = 1;
};

// The memory of a dispatch's buffers.
std::vector<RangeCache> bound_ranges(const Interface& interface, std::span<const Descriptor* const> resources);

}  // namespace lanewise::sanitizer
