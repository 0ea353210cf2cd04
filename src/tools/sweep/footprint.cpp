#include "tools/sweep/footprint.h"

#include <cstring>

#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint64_t kAlignment = 64;

// Returns the index of the next mark that is set. Most are clear, so it skips them a block at a time.
size_t next_marked(std::span<const std::byte> marks, size_t from) {
  static constexpr std::array<std::byte, 512> kClear{};
  while (from < marks.size() && marks[from] == std::byte{0}) {
    const bool skips_block = from % kClear.size() == 0 && kClear.size() <= marks.size() - from &&
                             std::memcmp(&marks[from], kClear.data(), kClear.size()) == 0;
    from += skips_block ? kClear.size() : 1;
  }
  return from;
}

void for_each_range(std::span<const std::byte> marks, const std::invocable<ByteRange> auto& visit) {
  for (size_t start = next_marked(marks, 0); start < marks.size();) {
    const auto* clear = static_cast<const std::byte*>(std::memchr(&marks[start], 0, marks.size() - start));
    const size_t end = clear != nullptr ? clear - marks.data() : marks.size();
    visit({start, end - start});
    start = next_marked(marks, end);
  }
}

ByteRanges ranges_in(std::span<const std::byte> marks) {
  ByteRanges marked;
  for_each_range(marks, [&](ByteRange range) { marked.push_back(range); });
  return marked;
}

// The instrumented code marks only the first byte of a texel, as it may not know the texel's size.
void widen_to_texels(std::span<std::byte> marks, size_t texel_bytes) {
  for (size_t at = next_marked(marks, 0); at < marks.size(); at = next_marked(marks, at + texel_bytes))
    std::ranges::fill(marks.subspan(at, texel_bytes), std::byte{marks[at]});
}

std::span<std::byte> overlap_of(std::span<std::byte> a, std::span<std::byte> b) {
  const uint64_t start = std::max(start_of(a), start_of(b));
  const uint64_t end = std::min(end_of(a), end_of(b));
  return start < end ? a.subspan(start - start_of(a), end - start) : std::span<std::byte>();
}

}  // namespace

// A region's marks have the same alignment as its bytes, so that the code can access them in the same way.
Footprint::Footprint(const Regions& regions, ReservedMemory& memory)
    : regions_(regions), usages_(regions.size()), is_touched_(regions.size()) {
  for (size_t index = 0; index < regions.size(); ++index) {
    const MemoryRegion& region = regions[index];
    starts_.push_back(plane_bytes_ + (start_of(region.bytes) % kAlignment));
    plane_bytes_ = align_up(starts_.back() + region.bytes.size(), kAlignment) + kAlignment;
    const bool is_chosen_at_run_time =
        region.resource != nullptr ? region.resource->count > 1 : regions.is_addressable(index);
    usages_[index].is_named = is_chosen_at_run_time ? 0 : 1;
  }
  if (memory.size() < 2 * plane_bytes_) memory = ReservedMemory(std::bit_ceil(2 * plane_bytes_));
  marks_ = memory.data();
}

Footprint::~Footprint() {
  for (size_t region = 0; region < regions_.size(); ++region) {
    for (const Plane which : {Plane::reads, Plane::writes}) {
      const std::span<std::byte> marks = plane(which, region);
      for_each_range(marks, [&](ByteRange range) { std::ranges::fill(range.in(marks), std::byte{0}); });
    }
  }
}

// Returns the region's read marks or write marks. The span is empty if the region's Usage flags show that no such mark
// can be set, which saves scanning them.
std::span<std::byte> Footprint::plane(Plane which, size_t region) const {
  const uint32_t may_have_marks = which == Plane::reads ? usages_[region].is_named : usages_[region].is_written;
  return {marks_of(region) + (which == Plane::reads ? 0 : plane_bytes_),
          may_have_marks != 0 ? regions_[region].bytes.size() : 0};
}

void Footprint::will_access(size_t region, bool writes) {
  usages_[region].is_named = 1;
  if (!writes) return;
  copy_of_before(region);
  usages_[region].is_written = 1;
}

// Only the rows of an image are marked, because the memory between them may belong to another view.
void Footprint::mark_as_read_whole(size_t region) const {
  const std::span<std::byte> marks = plane(Plane::reads, region);
  const ImageState* image = regions_[region].image;
  if (image == nullptr) {
    std::ranges::fill(marks, std::byte{1});
    return;
  }
  for (const ImageState::Level& level : std::span(image->levels).first(image->level_count)) {
    for (size_t slice = 0; slice < level.slices && level.width != 0; ++slice) {
      for (size_t row = 0; row < level.height; ++row) {
        const size_t start = level.offset + (slice * level.slice_pitch) + (row * level.row_pitch);
        std::ranges::fill(marks.subspan(start, row_bytes(*image, level)), std::byte{1});
      }
    }
  }
}

void Footprint::complete_marks() {
  for (size_t region = 0; region < regions_.size(); ++region) {
    if (const ImageState* image = regions_[region].image) {
      for (const Plane which : {Plane::reads, Plane::writes})
        widen_to_texels(plane(which, region), image->format.bytes);
    }
    if (usages_[region].is_read_whole != 0) mark_as_read_whole(region);
    const std::span<const std::byte> reads = plane(Plane::reads, region);
    is_touched_[region] = usages_[region].is_written != 0 || next_marked(reads, 0) < reads.size();
  }
}

ByteRanges Footprint::reads_of(size_t region) const { return ranges_in(plane(Plane::reads, region)); }
ByteRanges Footprint::writes_of(size_t region) const { return ranges_in(plane(Plane::writes, region)); }

std::span<const std::byte> Footprint::before(size_t region) {
  const std::span<std::byte> bytes = regions_[region].bytes;
  const auto overlaps = [&](const auto& copy) { return !overlap_of(bytes, regions_[copy.first].bytes).empty(); };
  return std::ranges::any_of(copies_, overlaps) ? copy_of_before(region) : bytes;
}

// The dispatch may already have written some of this memory through an overlapping region. Those bytes are taken from
// that region's copy.
std::span<std::byte> Footprint::copy_of_before(size_t region) {
  if (const auto known = copies_.find(region); known != copies_.end()) return known->second;
  const std::span<std::byte> bytes = regions_[region].bytes;
  std::vector<std::byte> copy(bytes.begin(), bytes.end());
  for (const auto& [other, older] : copies_) {
    const std::span<std::byte> shared = overlap_of(bytes, regions_[other].bytes);
    if (shared.empty()) continue;
    std::memcpy(&copy[start_of(shared) - start_of(bytes)], &older[start_of(shared) - start_of(regions_[other].bytes)],
                shared.size());
  }
  return copies_[region] = std::move(copy);
}

std::span<std::byte> Footprint::write_marks(size_t region) {
  will_access(region, true);
  return plane(Plane::writes, region);
}

}  // namespace lanewise::sanitizer
