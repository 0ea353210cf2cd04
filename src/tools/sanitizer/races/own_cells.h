#pragma once

#include <map>

#include "engine/kernel.h"

namespace lanewise::sanitizer {

// Proves that some accesses cannot race, because each invocation keeps to a cell of memory that is its own. That is so
// if all their offsets are the same linear function of the invocation's ids, but for a constant, and if that function
// sets any two invocations further apart than the accesses reach. It holds for most results, such as `out[y * n + x]`.
class OwnCells {
 public:
  // Describes an access of `bytes` bytes at `start` plus the value `offset`.
  struct Access {
    uint64_t start;
    Value offset;
    uint32_t bytes;
  };

  // With no dispatch, the proof is for the invocations of any one workgroup.
  OwnCells(const Function& function, const Interface& interface, uint32_t subgroup_size, const Dispatch* dispatch);

  bool holds_for(std::span<const Access> accesses);

 private:
  // The ids are the three local ones, the three of the workgroup, the lane's and the subgroup's.
  static constexpr size_t kFirstOfWorkgroup = 3;
  static constexpr size_t kLane = 6;
  static constexpr size_t kSubgroup = 7;
  static constexpr size_t kIds = 8;
  using PerId = std::array<uint32_t, kIds>;

  // Gives the low 32 bits of a value. Two offsets that differ in those are different.
  struct Linear {
    bool is_constant() const { return factors == PerId{}; }
    Linear plus(const Linear& other, uint32_t times) const;

    uint32_t constant = 0;
    PerId factors{};
  };

  std::optional<Linear> linear(Value value, uint32_t depth);
  std::optional<Linear> of_query(const Instruction& instruction, size_t result) const;
  std::optional<Linear> of_arithmetic(const Instruction& instruction, std::span<const Linear> operands) const;
  bool is_at_most(const Linear& value, uint32_t limit) const;
  bool sets_apart(const PerId& factors, uint64_t reach) const;

  const Function& function_;
  const Dispatch* dispatch_;
  PerId counts_;  // Each id is below its count.
  std::map<Value, std::optional<Linear>> known_;
};

}  // namespace lanewise::sanitizer
