#include "tools/sweep/leftovers.h"

namespace lanewise::sweep {
namespace {

// Results are usually read by one of the next few dispatches, and from their start.
constexpr size_t kMostEntries = 64;
constexpr uint64_t kMostBytesInEntry = 1 << 20;

}  // namespace

void Leftovers::add(const Leftover& leftover, const MemoryRegion& region, const ByteRanges& writes) {
  Entry entry{leftover};
  uint64_t room = kMostBytesInEntry;
  for (auto range = writes.begin(); range != writes.end() && room != 0; ++range)
    room -= entry.addresses.emplace_back(range->offset, std::min(range->size, room)).size;
  if (entry.addresses.empty()) return;
  entry.values = gather(region.bytes, entry.addresses);
  for (ByteRange& range : entry.addresses) range.offset += start_of(region.bytes);
  entries_.push_back(std::move(entry));
  if (entries_.size() > kMostEntries) entries_.pop_front();
}

bool Leftovers::Entry::is_read(std::span<const std::byte> memory, const ByteRanges& reads) const {
  const uint64_t base = start_of(memory);
  if (addresses.back().end() <= base || end_of(memory) <= addresses.front().offset) return false;
  bool has_overlap = false;
  uint64_t index = 0;
  for (const ByteRange own : addresses) {
    auto read = std::ranges::upper_bound(reads, own.offset, {}, [&](ByteRange it) { return base + it.end(); });
    for (; read != reads.end() && base + read->offset < own.end(); ++read) {
      const uint64_t start = std::max(own.offset, base + read->offset);
      const uint64_t size = std::min(own.end(), base + read->end()) - start;
      if (!std::ranges::equal(memory.subspan(start - base, size),
                              std::span(values).subspan(index + start - own.offset, size)))
        return false;
      has_overlap = true;
    }
    index += own.size;
  }
  return has_overlap;
}

std::optional<Leftover> Leftovers::read_by(const Regions& regions, const Footprint& footprint) const {
  std::optional<Leftover> found;
  for (const Entry& entry : entries_) {
    const auto reads_entry = [&](const auto& it) { return entry.is_read(regions[it.first].bytes, it.second.reads); };
    if ((!found || found->kind <= entry.leftover.kind) && std::ranges::any_of(footprint.regions, reads_entry))
      found = entry.leftover;
  }
  return found;
}

}  // namespace lanewise::sweep
