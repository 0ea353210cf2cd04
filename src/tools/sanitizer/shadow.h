// Lays out and allocates the shadow memory in which the race detector records accesses to buffers.
#pragma once

#include <memory>

#include "engine/kernel.h"
#include "support/reserved_memory.h"
#include "tools/sanitizer/plan.h"

namespace lanewise::sanitizer {

// Returns, for each resource, the size of the smallest value that the module writes to it, but at most a word. A
// resource that is never written gets 0.
std::vector<uint32_t> smallest_writes_of(const Module& module);

// Says where each buffer of one dispatch has its cells, the words of shadow memory that describe its latest accesses
// (see Plane in plan.h). Descriptors that overlap share their cells, so a race between two bindings of one buffer is
// seen.
class ShadowLayout {
 public:
  ShadowLayout(const Interface& interface, std::span<const uint32_t> smallest_writes,
               std::span<const Descriptor* const> resources);

  const std::vector<uint32_t>& granules() const { return granules_; }
  bool has_wide_planes() const { return has_wide_planes_; }
  uint64_t plane_bytes() const { return plane_bytes_; }
  // Returns the offset in a plane at which each of the resource's descriptors has its cells.
  std::span<const uint64_t> starts(size_t resource) const { return starts_[resource]; }

 private:
  std::vector<uint32_t> granules_;
  std::vector<std::vector<uint64_t>> starts_;
  uint64_t plane_bytes_ = 0;
  bool has_wide_planes_ = false;
};

// Owns the shadow memory for buffers. Each access is noted there with its workgroup's stamp, a number that is higher
// than those of all earlier dispatches. Old entries can be recognised by their stamps, so the memory is reused without
// being cleared.
class ShadowMemory {
 public:
  // Makes room for a dispatch and reserves a stamp for each of its workgroups. Returns the first of those stamps.
  uint32_t prepare(uint64_t plane_bytes, uint32_t workgroups);
  std::byte* plane(size_t index) const { return memory_.data() + (index * (memory_.size() / kPlanes)); }

 private:
  ReservedMemory memory_;
  uint32_t next_stamp_ = 1;
};

}  // namespace lanewise::sanitizer
