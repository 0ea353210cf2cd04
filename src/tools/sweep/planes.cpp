#include "tools/sweep/planes.h"

#include <cstring>

#include "support/bits.h"
#include "tools/extents.h"

namespace lanewise::sweep {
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

void clear(std::span<std::byte> marks, const ByteRanges& ranges) {
  for (const ByteRange range : ranges) std::ranges::fill(range.in(marks), std::byte{0});
}

}  // namespace

// A region's marks have the same alignment as its bytes, so that the code can access them in the same way.
Planes::Planes(const Regions& regions, Originals& originals, ReservedMemory& memory)
    : regions_(regions), originals_(originals), usages_(regions.size()) {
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

void Planes::will_access(size_t region, uint32_t flags) {
  Usage& usage = usages_[region];
  if (usage.is_named == 0 && regions_.is_addressable(region)) reached_by_address_.push_back(region);
  usage.is_named = 1;
  if ((flags & kWillReadAll) != 0) usage.is_read_whole = 1;
  if ((flags & kWillWrite) == 0) return;
  originals_.keep(region);
  usage.is_written = 1;
}

ByteRanges Planes::ranges_in(std::span<std::byte> marks, size_t region) const {
  if (const ImageState* image = regions_[region].image) {
    const size_t texel_bytes = image->format.bytes;
    for (size_t at = next_marked(marks, 0); at < marks.size(); at = next_marked(marks, at + texel_bytes))
      std::ranges::fill(marks.subspan(at, texel_bytes), std::byte{marks[at]});
  }
  ByteRanges ranges;
  for (size_t start = next_marked(marks, 0); start < marks.size(); start = next_marked(marks, ranges.back().end())) {
    const auto* clear = static_cast<const std::byte*>(std::memchr(&marks[start], 0, marks.size() - start));
    const size_t end = clear != nullptr ? clear - marks.data() : marks.size();
    ranges.push_back({start, end - start});
  }
  return ranges;
}

// Only the rows of an image are marked, because the memory between them may belong to another view.
void Planes::mark_as_read_whole(size_t region) const {
  const std::span<std::byte> marks(marks_of(region), regions_[region].bytes.size());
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

Footprint Planes::take_footprint(bool has_reads) {
  Footprint footprint{.reached_by_address = std::move(reached_by_address_)};
  for (size_t region = 0; region < regions_.size(); ++region) {
    const Usage& usage = usages_[region];
    if (usage.is_named == 0) continue;
    Accesses& accesses = footprint.regions[region];
    const std::span<const std::byte> bytes = regions_[region].bytes;
    if (has_reads) {
      const std::span<std::byte> marks(marks_of(region), bytes.size());
      if (usage.is_read_whole != 0) mark_as_read_whole(region);
      accesses.reads = ranges_in(marks, region);
      clear(marks, accesses.reads);
    }
    if (usage.is_written != 0) {
      const std::span<std::byte> marks(marks_of(region) + plane_bytes_, bytes.size());
      accesses.writes = ranges_in(marks, region);
      accesses.marks = gather(marks, accesses.writes);
      accesses.values = gather(bytes, accesses.writes);
      clear(marks, accesses.writes);
    }
  }
  return footprint;
}

}  // namespace lanewise::sweep
