// What one dispatch of a sweep read and wrote, and what that memory held before it.
#pragma once

#include <map>

#include "tools/regions.h"
#include "tools/sanitizer/plan.h"
#include "tools/sanitizer/shadow.h"

namespace lanewise::sanitizer {

// Neighbouring bytes of a region.
struct Run {
  uint64_t offset = 0;
  uint64_t size = 0;

  template <class Item>
  std::span<Item> in(std::span<Item> all) const {
    return all.subspan(offset, size);
  }
};
using Runs = std::vector<Run>;

// Each byte of a region has a mark in each of two planes, which the instrumented code sets.
class Footprint {
 public:
  // The memory must be clear, and is left so.
  Footprint(const Regions& regions, Reservation& memory);
  Footprint(const Footprint&) = delete;
  Footprint& operator=(const Footprint&) = delete;
  ~Footprint();

  // For the instrumented code.
  std::byte* marks_of(size_t region) const { return marks_ + starts_[region]; }
  uint64_t plane_bytes() const { return plane_bytes_; }
  std::span<Usage> usages() { return usages_; }
  bool is_named(size_t region) const { return usages_[region].is_named != 0; }
  // Before the first write, this keeps a copy of the region.
  void will_access(size_t region, bool writes);

  // The rest is for when the dispatch has ended, and this must come first.
  void complete_marks();
  Runs reads_of(size_t region) const;
  Runs writes_of(size_t region) const;
  // Whether the dispatch accessed the region, which proves that its memory is there.
  bool has_touched(size_t region) const { return is_touched_[region]; }
  std::span<const std::byte> before(size_t region);
  // These two may be changed, to say what the dispatch should have written.
  std::span<std::byte> copy_of_before(size_t region);
  std::span<std::byte> write_marks(size_t region);

 private:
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
