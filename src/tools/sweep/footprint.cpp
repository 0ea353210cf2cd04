#include "tools/sweep/footprint.h"

#include <cstring>

namespace lanewise::sweep {

std::vector<std::byte> gather(std::span<const std::byte> memory, const ByteRanges& ranges) {
  std::vector<std::byte> gathered;
  for (const ByteRange range : ranges)
    gathered.insert(gathered.end(), range.in(memory).begin(), range.in(memory).end());
  return gathered;
}

void scatter(std::span<const std::byte> gathered, const ByteRanges& ranges, std::span<std::byte> memory) {
  for (const ByteRange range : ranges) {
    std::ranges::copy(gathered.first(range.size), range.in(memory).begin());
    gathered = gathered.subspan(range.size);
  }
}

const Accesses& Footprint::of(size_t region) const {
  // This is never destroyed, since a queue may still be running as the program exits.
  static const auto* const kNone = new Accesses;
  const auto found = regions.find(region);
  return found != regions.end() ? found->second : *kNone;
}

bool Footprint::has_writes() const {
  return std::ranges::any_of(regions, [](const auto& entry) { return !entry.second.writes.empty(); });
}

// The dispatch may already have written some of this memory through an overlapping region. Those bytes are taken from
// that region's copy.
void Originals::keep(size_t region) {
  if (copies_.contains(region)) return;
  const std::span<const std::byte> bytes = regions_[region].bytes;
  std::vector<std::byte> copy(bytes.begin(), bytes.end());
  for (const auto& [other, older] : copies_) {
    const std::span<const std::byte> theirs = regions_[other].bytes;
    const uint64_t start = std::max(start_of(bytes), start_of(theirs));
    const uint64_t end = std::min(end_of(bytes), end_of(theirs));
    if (start < end) std::memcpy(&copy[start - start_of(bytes)], &older[start - start_of(theirs)], end - start);
  }
  copies_[region] = std::move(copy);
}

void Originals::restore(size_t region, const ByteRanges& ranges) const {
  for (const ByteRange range : ranges)
    std::ranges::copy(range.in(std::span(copies_.at(region))), range.in(regions_[region].bytes).begin());
}

bool Originals::are_in_place() const {
  return std::ranges::all_of(copies_, [&](const auto& entry) {
    const auto& [region, copy] = entry;
    return copy.empty() || std::memcmp(copy.data(), regions_[region].bytes.data(), copy.size()) == 0;
  });
}

}  // namespace lanewise::sweep
