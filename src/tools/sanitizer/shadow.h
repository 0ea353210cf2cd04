// The planes of cells for the buffers of one dispatch.
#pragma once

#include <memory>

#include "engine/kernel.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// By resource: the size of the smallest value that the module writes to it, but at most a word; 0 if there is none.
std::vector<uint32_t> smallest_writes_of(const Module& module);

// Descriptors that overlap share their cells, so a race between two bindings of one buffer is seen.
class ShadowLayout {
 public:
  ShadowLayout(const Interface& interface, std::span<const uint32_t> smallest_writes,
               std::span<const Descriptor* const> resources);

  const std::vector<uint32_t>& granules() const { return granules_; }
  bool has_wide_planes() const { return has_wide_planes_; }
  uint64_t plane_bytes() const { return plane_bytes_; }
  // By element: where its cells start in a plane.
  std::span<const uint64_t> starts(size_t resource) const { return starts_[resource]; }

 private:
  std::vector<uint32_t> granules_;
  std::vector<std::vector<uint64_t>> starts_;
  uint64_t plane_bytes_ = 0;
  bool has_wide_planes_ = false;
};

// Clear memory, of which only the pages that are touched take any room.
class Reservation {
 public:
  Reservation() = default;
  explicit Reservation(uint64_t size);

  std::byte* data() const { return pages_.get(); }
  uint64_t size() const { return pages_ ? pages_.get_deleter().size : 0; }

 private:
  struct Unmap {
    uint64_t size;
    void operator()(std::byte* pages) const;
  };

  std::unique_ptr<std::byte, Unmap> pages_;
};

// Stamps only grow, so the cells serve one dispatch after another without being cleared.
class ShadowMemory {
 public:
  // Returns the first of the workgroups' stamps.
  uint32_t prepare(uint64_t plane_bytes, uint32_t workgroups);
  std::byte* plane(size_t index) const { return memory_.data() + (index * (memory_.size() / kPlanes)); }

 private:
  Reservation memory_;
  uint32_t next_stamp_ = 1;
};

}  // namespace lanewise::sanitizer
