// Records which bytes one dispatch of a sweep read and wrote, and what they held before it.
#pragma once

#include <map>

#include "tools/regions.h"
#include "tools/sanitizer/plan.h"
#include "tools/sanitizer/shadow.h"

namespace lanewise::sanitizer {

// Names a range of consecutive bytes in a region.
struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;

  template <class Item>
  std::span<Item> in(std::span<Item> all) const {
    return all.subspan(offset, size);
  }
};
using ByteRanges = std::vector<ByteRange>;

// Tracks which bytes of each region (see tools/regions.h) a dispatch reads and writes. Each byte has two marks, one in
// an array for reads and one in an array for writes, and each array is called a plane. The instrumented shader sets a
// mark as it accesses the byte.
class Footprint {
 public:
  // The marks are kept in `memory`, which must hold only zeros. The destructor clears them again.
  Footprint(const Regions& regions, ReservedMemory& memory);
  Footprint(const Footprint&) = delete;
  Footprint& operator=(const Footprint&) = delete;
  ~Footprint();

  // The next five functions are for use while the dispatch runs.
  std::byte* marks_of(size_t region) const { return marks_ + starts_[region]; }
  uint64_t plane_bytes() const { return plane_bytes_; }
  std::span<Usage> usages() { return usages_; }
  bool is_named(size_t region) const { return usages_[region].is_named != 0; }
  // Notes that the dispatch uses the region. Before the first write, it also saves a copy of the region.
  void will_access(size_t region, bool writes);

  // Extends the marks to whole texels, and to regions that were read as a whole. Call it once the dispatch has ended,
  // and before any of the functions below.
  void complete_marks();
  ByteRanges reads_of(size_t region) const;
  ByteRanges writes_of(size_t region) const;
  // Returns whether the dispatch accessed the region, which proves that its memory has not been freed.
  bool has_touched(size_t region) const { return is_touched_[region]; }
  // Returns what the region held before the dispatch.
  std::span<const std::byte> before(size_t region);
  // These two return a copy of what the region held before the dispatch, and the region's write marks. The caller may
  // write to both, to build up the contents that it expects the dispatch to have left.
  std::span<std::byte> copy_of_before(size_t region);
  std::span<std::byte> write_marks(size_t region);

 private:
  // Chooses between the marks of the bytes that were read and those of the bytes that were written.
  enum class Plane : uint8_t { reads, writes };

  std::span<std::byte> plane(Plane which, size_t region) const;
  void mark_as_read_whole(size_t region) const;

  const Regions& regions_;
  std::vector<uint64_t> starts_;
  uint64_t plane_bytes_ = 0;
  std::byte* marks_ = nullptr;
  std::vector<Usage> usages_;
  std::vector<bool> is_touched_;
  std::map<size_t, std::vector<std::byte>> copies_;
};

}  // namespace lanewise::sanitizer
