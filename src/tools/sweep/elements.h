// Lays the writes of two replays side by side, and divides them into the values that the shader stored.
#pragma once

#include "tools/sweep/footprint.h"

namespace lanewise::sweep {

// An element is one value in a buffer or one channel of a texel, as the two replays left it.
struct Element {
  uint64_t offset;
  Type type;
  uint32_t source;  // This identifies the component of the store that wrote the value, or the channel of the texel.
  Bits actual;
  Bits expected;
  std::byte actual_mark;
  std::byte expected_mark;
  bool is_rounded = false;  // This is set for a float that the image's format has rounded to a few bits.
};

// Holds each element of a region that either replay wrote. The region must hold what it did before the dispatch.
class Elements {
 public:
  Elements(const MemoryRegion& region, const Accesses& expected, const Accesses& actual);

  void for_each(const std::function<void(const Element&)>& visit) const;

 private:
  // Holds the bytes of `ranges_` as one replay left them, and their marks.
  struct Side {
    std::vector<std::byte> values;
    std::vector<std::byte> marks;
  };

  Side side_of(const Accesses& accesses) const;
  std::byte mark_at(size_t index) const;
  Element value_at(size_t index, ByteRange rest) const;
  Element channel_at(size_t index, uint64_t offset, uint32_t channel) const;

  const MemoryRegion& region_;
  ByteRanges ranges_;
  Side expected_;
  Side actual_;
};

// Returns words such as "element 3 of buffer 'data' (set 0, binding 0)".
std::string place_of(const MemoryRegion& region, const Element& element);
std::string text_of(Type type, Bits bits);

}  // namespace lanewise::sweep
