#pragma once

#include <numeric>

#include "backend/machine/program.h"

namespace lanewise::machine {

// Disjoint sets of temporaries, each named by one of its members.
class Partition {
 public:
  explicit Partition(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), Temp{0}); }

  Temp operator[](Temp temp) {
    while (parents_[temp] != temp) temp = parents_[temp] = parents_[parents_[temp]];
    return temp;
  }
  // The union has the name of `kept`'s set.
  void unite(Temp kept, Temp other) { parents_[(*this)[other]] = (*this)[kept]; }

 private:
  std::vector<Temp> parents_;
};

}  // namespace lanewise::machine
