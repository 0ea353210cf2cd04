#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise {

// Hands out the numbers below a total to some threads. Each thread starts in a part of its own, the same every time, so
// what it touched last time is still in its cache. Then it helps with the others.
class Shares {
 public:
  struct Share {
    uint64_t begin;
    uint64_t end;
  };

  // With one part, they go in order.
  Shares(uint64_t total, uint32_t parts, uint64_t largest);

  // Nothing once all are taken.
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
