// Fills memory with a pattern of any length.
#pragma once

#include <algorithm>
#include <span>

namespace lanewise {

// Repeats the pattern over the bytes. The block that is copied doubles at first, so that a short pattern costs no more
// than a long one, and then stays small enough to be read from the cache.
inline void fill_with_pattern(std::span<std::byte> bytes, std::span<const std::byte> pattern) {
  constexpr size_t kLargeBlock = size_t{16} << 10;
  size_t block = std::min(bytes.size(), pattern.size());
  std::copy_n(pattern.data(), block, bytes.data());
  for (size_t filled = block; filled < bytes.size(); filled += block) {
    if (block < kLargeBlock) block = filled;
    std::copy_n(bytes.data(), std::min(block, bytes.size() - filled), bytes.data() + filled);
  }
}

}  // namespace lanewise
