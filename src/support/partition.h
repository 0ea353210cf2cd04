// A union-find structure.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace lanewise {

// Divides the numbers below `count` into disjoint sets. At first each number is in a set of its own.
class Partition {
 public:
  explicit Partition(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0U); }

  // Returns the member that represents this member's set.
  uint32_t operator[](uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  // Joins two sets. The representative of `kept`'s set represents the union.
  void unite(uint32_t kept, uint32_t other) { parents_[(*this)[other]] = (*this)[kept]; }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace lanewise
