#include "analysis/uses.h"

#include <numeric>

namespace lanewise {

Uses::Uses(const Function& function) : starts_(function.value_count() + 1) {
  for (const Instruction& instruction : function) {
    for (const Value operand : instruction.operands) ++starts_[index_of(operand)];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  users_.resize(starts_.back());
  for (const Instruction& instruction : std::views::reverse(function)) {
    for (const Value operand : instruction.operands) users_[--starts_[index_of(operand)]] = instruction.position;
  }
}

}  // namespace lanewise
