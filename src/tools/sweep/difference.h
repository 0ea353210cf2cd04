// Decides whether the results of two runs are the same, apart from rounding.
#pragma once

#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

// Holds what a dispatch left in a region, and what the first run says that it should have left.
struct Results {
  const MemoryRegion& region;
  std::span<const std::byte> expected;
  std::span<const std::byte> marks;  // The write marks give the type of each value.
  std::span<const ByteRange> written;
};

bool is_equal(std::span<const std::byte> a, std::span<const std::byte> b, ByteRange range);

// Describes the first value that differs by more than the tolerance allows.
std::optional<std::string> first_difference(const Results& results, double tolerance);

}  // namespace lanewise::sanitizer
