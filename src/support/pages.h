// A zeroed, page-aligned buffer that can be copied and moved like a vector.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "support/bits.h"

namespace lanewise {

// Owns zeroed bytes that start on a page boundary. The size is rounded up to a whole number of pages.
class Pages {
 public:
  static constexpr size_t kPageSize = 4096;

  explicit Pages(size_t size = 0) : pages_(divide_up(size, kPageSize)) {}

  std::byte* data() { return reinterpret_cast<std::byte*>(pages_.data()); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(pages_.data()); }
  size_t size() const { return pages_.size() * kPageSize; }

 private:
  struct alignas(kPageSize) Page {
    std::array<std::byte, kPageSize> bytes;
  };

  std::vector<Page> pages_;
};

}  // namespace lanewise
