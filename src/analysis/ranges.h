#pragma once

#include "ir/module.h"

namespace lanewise {

// Holds the least and the greatest value that an integer may have, when it is read as unsigned.
struct Range {
  Bits min = 0;
  Bits max = ~Bits{0};
};

// Finds bounds on each integer in one sweep in program order. The results and parameters of constructs are unbounded.
class Ranges {
 public:
  Ranges(const Function& function, const Interface& interface);

  const Range& operator[](Value value) const { return ranges_[value]; }
  bool is_non_negative(Value value) const { return ranges_[value].max < sign_bit(function_.type(value)); }

 private:
  std::optional<Range> of_arithmetic(const Instruction& instruction) const;
  std::optional<Range> of_comparison(const Instruction& instruction) const;
  std::optional<Range> of_query(const Instruction& instruction) const;

  const Function& function_;
  const Interface& interface_;
  ValueMap<Range> ranges_;
};

}  // namespace lanewise
