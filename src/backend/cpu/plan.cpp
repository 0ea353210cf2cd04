#include "backend/cpu/plan.h"

#include <algorithm>
#include <bit>

#include "analysis/uniformity.h"
#include "analysis/uses.h"
#include "support/bits.h"

namespace lanewise::cpu {
namespace {

// Several registers for each value hide latency and share the scalar work, but take longer to compile.
constexpr uint32_t kLongestInterleaved = 1500;

bool crosses_lanes(const Instruction& instruction) {
  const bool waits_for_workgroup = instruction.op == Op::barrier && instruction.attributes.scope == Scope::workgroup;
  return has(instruction.op, Property::convergent) && !waits_for_workgroup;
}

// The most registers that vectors need at once, if each 32-bit vector takes one.
uint32_t register_pressure(const Function& function, const Uniformity& uniformity) {
  const Uses uses(function);
  std::vector<int> changes(function.size() + 1);
  for (const Value value : ValueRange(0, function.value_count())) {
    const Position definition = function.info(value).definition;
    const bool is_vector = uniformity.pattern(value).span == 1 && function.type(value) != Type::i1;
    if (!is_vector || uses.of(value).empty()) continue;
    Position last = uses.of(value).back();
    for (Position at = function[last].parent; at > definition; at = function[at].parent) {
      if (function[at].op == Op::loop) last = function[at].end;
    }
    const int registers = bit_width(function.type(value)) > 32 ? 2 : 1;
    changes[definition] += registers;
    changes[last] -= registers;
  }
  int live = 0;
  int most = 1;
  for (const int change : changes) most = std::max(most, live += change);
  return static_cast<uint32_t>(most);
}

uint32_t best_width(const Function& function, uint32_t subgroup_size, Isa isa) {
  const uint32_t native = native_lanes(isa);
  if (function.size() > kLongestInterleaved) return native;
  const Uniformity uniformity(function, subgroup_size, native);
  return register_pressure(function, uniformity) * 2 <= register_count(isa) ? 2 * native : native;
}

}  // namespace

Plan make_plan(const Module& module, uint32_t subgroup_size, Isa isa) {
  const Function& function = module.entry();
  const uint32_t invocations = module.interface.invocations();
  const auto contains = [&](Op op) { return std::ranges::find(function, op, &Instruction::op) != function.end(); };
  Plan plan{.isa = isa, .subgroup_size = subgroup_size, .polls = contains(Op::pause)};
  plan.width = std::min(best_width(function, subgroup_size, isa), std::bit_ceil(std::max(invocations, 4U)));
  if (plan.polls) {
    plan.width = subgroup_size;  // subgroups in one gang could not wait for each other
  } else if (std::ranges::any_of(function, crosses_lanes)) {
    plan.width = std::clamp(plan.width, subgroup_size, subgroup_size * kMaxRuns);
  }
  plan.gangs = divide_up(invocations, plan.width);
  plan.suspends = plan.gangs > 1 && (plan.polls || contains(Op::barrier));
  return plan;
}

}  // namespace lanewise::cpu
