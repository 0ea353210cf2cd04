// Proves that a mark's condition never holds, as for the square root of a sum of squares. Such a mark needs no code,
// and neither does anything that is computed from it.
#pragma once

#include "analysis/ranges.h"

namespace lanewise::sanitizer {

class Conditions {
 public:
  Conditions(const Function& function, const Interface& interface);

  bool may_hold(Value condition) const { return may_hold_[condition]; }

 private:
  // Says what is known of a float, unless it is a NaN. No mark's comparison with 0 holds for a NaN.
  enum class Sign : uint8_t { unknown, not_negative, positive };

  Sign sign_of(const Instruction& instruction) const;
  Sign sign_of_product(Value a, Value b) const;
  bool may_be_true(const Instruction& test) const;

  const Function& function_;
  ValueMap<Sign> signs_;
  ValueMap<bool> may_hold_;
};

}  // namespace lanewise::sanitizer
