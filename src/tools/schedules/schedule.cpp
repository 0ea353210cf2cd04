#include "tools/schedules/schedule.h"

#include <xxhash.h>

#include <numeric>

namespace lanewise::schedules {

uint32_t Schedule::random(uint32_t salt) const { return XXH32(&salt, sizeof(salt), seed_); }

std::string_view Schedule::description() const {
  // Each freedom has the words for its first variation, and then those for the others.
  constexpr std::array<std::array<std::string_view, 2>, kFreedoms> kWords = {{
      {"the workgroups run one at a time, from last to first", "the workgroups run one at a time, in a mixed order"},
      {"lanes go down the columns of the workgroup", "lanes do not follow the rows of the workgroup"},
      {"the lanes of a subgroup do not run in lock step", "the lanes of a subgroup do not run in lock step"},
      {"lanes reconverge only where their whole subgroup entered, as the shader does not ask for maximal reconvergence",
       "lanes do not always reconverge, as the shader does not ask for maximal reconvergence"},
  }};
  return kWords[static_cast<size_t>(freedom())][variation() == 0 ? 0 : 1];
}

// Steps that have no factor in common with the count reach every workgroup once, and need no table.
WorkgroupOrder::WorkgroupOrder(const std::optional<Schedule>& schedule, uint32_t count) : count_(count) {
  if (!schedule || schedule->freedom() != Freedom::workgroup_order) return;
  const bool is_reversed = schedule->variation() == 0;
  first_ = is_reversed ? count - 1 : schedule->random(0) % count;
  step_ = is_reversed ? count - 1 : schedule->random(1) % count;
  while (std::gcd(step_, count_) != 1) ++step_;
}

bool depends_on_subgroup(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::barrier) return instruction.attributes.scope == Scope::subgroup;
  return has(op, Property::convergent) || op == Op::lane_id || op == Op::subgroup_id;
}

}  // namespace lanewise::schedules
