// Holds the marks that a shader sets during one replay, and turns them into a footprint.
#pragma once

#include "support/reserved_memory.h"
#include "tools/sweep/footprint.h"
#include "tools/sweep/layout.h"

namespace lanewise::sweep {

// Each byte of each region has two marks, one in an array for reads and one in an array for writes. Each array is
// called a plane.
class Planes {
 public:
  // The marks are kept in `memory`, which must hold only zeros. take_footprint() clears them again.
  Planes(const Regions& regions, Originals& originals, ReservedMemory& memory);

  // Returns the region's place in the plane of reads. Its place in the plane of writes is plane_bytes() further on.
  std::byte* marks_of(size_t region) const { return marks_ + starts_[region]; }
  uint64_t plane_bytes() const { return plane_bytes_; }
  std::span<Usage> usages() { return usages_; }
  // Notes that the shader is about to use a region. `flags` may have kWillWrite or kWillReadAll.
  void will_access(size_t region, uint32_t flags);

  // Call this once the shader has ended. The plane of reads is left alone unless `has_reads` is set.
  Footprint take_footprint(bool has_reads);

 private:
  // Returns the ranges that are marked, after extending the marks of an image to whole texels.
  ByteRanges ranges_in(std::span<std::byte> marks, size_t region) const;
  void mark_as_read_whole(size_t region) const;

  const Regions& regions_;
  Originals& originals_;
  std::vector<uint64_t> starts_;
  uint64_t plane_bytes_ = 0;
  std::byte* marks_ = nullptr;
  std::vector<Usage> usages_;
  std::vector<size_t> reached_by_address_;
};

}  // namespace lanewise::sweep
