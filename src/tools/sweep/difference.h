// Whether the results of two runs are the same, but for rounding.
#pragma once

#include "tools/sweep/footprint.h"

namespace lanewise::sanitizer {

// What a dispatch left in a region, beside what it should have.
struct Results {
  const MemoryRegion& region;
  std::span<const std::byte> expected;
  std::span<const std::byte> marks;  // of writes
  std::span<const Run> written;
};

bool is_equal(std::span<const std::byte> a, std::span<const std::byte> b, Run run);

// Describes the first value that differs by more than the tolerance allows.
std::optional<std::string> first_difference(const Results& results, double tolerance);

}  // namespace lanewise::sanitizer
