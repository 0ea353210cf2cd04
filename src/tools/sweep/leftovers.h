// Remembers results that rightly differ from the first run's, so that a dispatch that reads them can still be judged.
#pragma once

#include <deque>

#include "tools/finding.h"
#include "tools/sweep/footprint.h"

namespace lanewise::sweep {

// Says why some results differ. If a dispatch reads several kinds, the last of them here decides.
struct Leftover {
  enum class Kind : uint8_t {
    reordered,          // They depend on the order of atomics.
    partial,            // There is one for each subgroup, and the same inputs led to them in both runs.
    partial_of_others,  // There is one for each subgroup, and they came from other inputs than the first run's.
  };

  Kind kind{};
  std::optional<sanitizer::Diagnostic> store;  // This points to the store that made partial results.
};

class Leftovers {
 public:
  // Call this after the dispatch has run, while the region holds its results.
  void add(const Leftover& leftover, const MemoryRegion& region, const ByteRanges& writes);
  // Returns the leftover that a dispatch reads, if there is one. The regions must hold what they did before it.
  std::optional<Leftover> read_by(const Regions& regions, const Footprint& footprint) const;

 private:
  // The values are kept because a copy or the host may overwrite them unseen, and the memory may be freed and reused.
  struct Entry {
    Leftover leftover;
    ByteRanges addresses;
    std::vector<std::byte> values;

    bool is_read(std::span<const std::byte> memory, const ByteRanges& reads) const;
  };

  std::deque<Entry> entries_;
};

}  // namespace lanewise::sweep
