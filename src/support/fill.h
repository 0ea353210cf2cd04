#pragma once

#include <algorithm>
#include <span>

namespace lanewise {

// Each copy doubles what is filled, so a short pattern costs no more than a long one.
inline void fill_with_pattern(std::span<std::byte> bytes, std::span<const std::byte> pattern) {
  size_t filled = std::min(bytes.size(), pattern.size());
  std::copy_n(pattern.data(), filled, bytes.data());
  for (; filled < bytes.size(); filled *= 2) {
    std::copy_n(bytes.data(), std::min(filled, bytes.size() - filled), bytes.data() + filled);
  }
}

}  // namespace lanewise
