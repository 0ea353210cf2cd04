#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise {

// Hands out the numbers below a total to several threads. Each thread starts in a part of its own, the same every time,
// so the data that it touched last time may still be in its cache. Then it helps with the other parts.
class Shares {
 public:
  // Holds the half-open range of work items that one thread takes at a time.
  struct Share {
    uint64_t begin;
    uint64_t end;
  };

  // Splits the numbers below `total` into `parts` ranges. No share has more than `largest` numbers. With only one part,
  // the numbers are handed out in order.
  Shares(uint64_t total, uint32_t parts, uint64_t largest);

  // Returns nothing once all the numbers are taken.
  std::optional<Share> take();

 private:
  struct alignas(64) Part {
    std::atomic<uint64_t> next;
    uint64_t end;
  };

  std::vector<Part> parts_;
  uint64_t largest_;
};

}  // namespace lanewise
