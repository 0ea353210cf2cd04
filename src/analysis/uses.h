#pragma once

#include "ir/function.h"

namespace lanewise {

// Lists the instructions that use each value, in program order and once for each use.
class Uses {
 public:
  explicit Uses(const Function& function);

  std::span<const Position> of(Value value) const {
    const uint32_t begin = starts_[index_of(value)];
    return std::span(users_).subspan(begin, starts_[index_of(value) + 1] - begin);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<Position> users_;
};

}  // namespace lanewise
