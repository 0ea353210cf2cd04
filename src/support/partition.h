#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace lanewise {

// Disjoint sets of the numbers below `count`, each named by one of its members.
class Partition {
 public:
  explicit Partition(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0U); }

  uint32_t operator[](uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  // The union has the name of `kept`'s set.
  void unite(uint32_t kept, uint32_t other) { parents_[(*this)[other]] = (*this)[kept]; }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace lanewise
