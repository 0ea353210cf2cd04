// Finds how many low bits of each integer and pointer are always 0, which proves most accesses aligned.
#pragma once

#include "ir/function.h"

namespace lanewise::sanitizer {

// The start of a buffer or a variable counts as aligned for any type.
class KnownZeros {
 public:
  explicit KnownZeros(const Function& function);

  bool is_multiple(Value value, uint32_t bytes) const { return (uint64_t{1} << zeros_[value]) >= bytes; }
  // Tests whether an access's offset and displacement add up to a multiple of `bytes`.
  bool has_aligned_offset(const Instruction& access, uint32_t bytes) const;

 private:
  unsigned of_result(const Instruction& instruction) const;
  void lower(Value value, unsigned zeros);

  const Function& function_;
  ValueMap<uint8_t> zeros_;
  bool has_changed_ = false;
};

}  // namespace lanewise::sanitizer
