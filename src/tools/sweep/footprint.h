// A footprint says which bytes one replay of a dispatch read and wrote, and what it left in them.
#pragma once

#include <map>

#include "tools/sweep/regions.h"

namespace lanewise::sweep {

// Names a range of consecutive bytes in a region.
struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
  template <class Item>
  std::span<Item> in(std::span<Item> all) const {
    return all.subspan(offset, size);
  }
  bool operator==(const ByteRange&) const = default;
};
// These are in order, and no two of them touch.
using ByteRanges = std::vector<ByteRange>;

// Returns the bytes of all the ranges, one range after another.
std::vector<std::byte> gather(std::span<const std::byte> memory, const ByteRanges& ranges);
// Puts bytes that gather() returned back in their places.
void scatter(std::span<const std::byte> gathered, const ByteRanges& ranges, std::span<std::byte> memory);

// Holds what a replay did to one region.
struct Accesses {
  ByteRanges reads;
  ByteRanges writes;
  // These two hold the marks and the contents of the written ranges, as gather() returns them.
  std::vector<std::byte> marks;
  std::vector<std::byte> values;
};

// Sums up the order in which a replay's atomics happened, as far as the shader can tell.
struct AtomicHistory {
  uint32_t tickets = 0;      // This is StateHeader::tickets.
  uint32_t has_decided = 0;  // A comparison of tickets came out both ways, as when a list overflows.
};

struct Footprint {
  // This has an entry for each region that the shader named, even if it only asked for its size.
  std::map<size_t, Accesses> regions;
  std::vector<size_t> reached_by_address;  // These regions are in the order of their first accesses.
  AtomicHistory atomics;

  // Returns an empty entry for a region that has none.
  const Accesses& of(size_t region) const;
  bool has_writes() const;
};

// Keeps what the regions held before a dispatch, so that it can be undone.
class Originals {
 public:
  explicit Originals(const Regions& regions) : regions_(regions) {}

  // Call this before each first write to a region.
  void keep(size_t region);
  void restore(size_t region, const ByteRanges& ranges) const;
  // Tests whether every region that was kept holds what it held then.
  bool are_in_place() const;

 private:
  const Regions& regions_;
  std::map<size_t, std::vector<std::byte>> copies_;
};

}  // namespace lanewise::sweep
