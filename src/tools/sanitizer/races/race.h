// Defines who makes an access, and what the race detector reports.
#pragma once

#include "tools/sanitizer/describe.h"

namespace lanewise::sanitizer {

class DispatchMemory;

// A party is one invocation of a workgroup, or one of its subgroups, or all of it. As the maker of an access, a group
// stands for two or more of its invocations, which no smaller group holds.
class Party {
 public:
  constexpr Party() = default;
  constexpr explicit Party(uint32_t invocation) : code_(static_cast<uint16_t>(invocation)) {}
  static constexpr Party subgroup(uint32_t number) { return Party(kMaxInvocations + number); }
  static constexpr Party workgroup() { return Party(kCodes - 1); }
  static constexpr uint32_t kCodes = 2 * kMaxInvocations;

  uint32_t code() const { return code_; }
  // Returns the number of an invocation or of a subgroup.
  uint32_t number() const { return code_ % kMaxInvocations; }
  Scope scope() const {
    if (code_ < kMaxInvocations) return Scope::invocation;
    return *this == workgroup() ? Scope::workgroup : Scope::subgroup;
  }
  // Returns the smallest party that holds this one, and that has at least this scope.
  Party widened(Scope least, uint32_t subgroup_size) const {
    if (least <= scope()) return *this;
    return least == Scope::subgroup ? subgroup(code_ >> trailing_zeros(subgroup_size)) : workgroup();
  }
  // Returns the smallest party that holds both.
  Party joined(Party other, uint32_t subgroup_size) const {
    if (*this == other) return other;
    const Party own = widened(Scope::subgroup, subgroup_size);
    return own == other.widened(Scope::subgroup, subgroup_size) ? own : workgroup();
  }

  auto operator<=>(const Party&) const = default;

 private:
  uint16_t code_ = 0;
};

// The workgroups of a dispatch are numbered in order from 0. This stands for several that have ended.
inline constexpr uint32_t kEarlierWorkgroups = UINT32_MAX;

// Says who made an access, and when by the clock of its workgroup.
struct Accessor {
  const TracedAccess* access = nullptr;
  uint32_t workgroup = 0;
  Party party;
  uint64_t time = 0;
};

struct Race {
  Accessor later;
  Accessor earlier;
  uint64_t address = 0;
  bool has_equal_values = false;
};

Finding describe(const Race& race, const Describer& describer, const DispatchMemory& memory);

}  // namespace lanewise::sanitizer
