#include "target/cpu/plan.h"

#include <algorithm>
#include <bit>

#include "analysis/reach.h"
#include "analysis/uniformity.h"
#include "analysis/uses.h"
#include "support/bits.h"

namespace lanewise::cpu {
namespace {

// A function with more instructions than this gets a gang that is only one register wide. A wider gang hides latency
// and shares the scalar work among more lanes, but takes longer to compile.
constexpr uint32_t kLongestInterleaved = 1500;

// When a subgroup is run in pieces, each operation across its lanes becomes an exchange through shared memory. One
// exchange costs about as much as this many instructions that spill.
constexpr double kExchangeCost = 50;
constexpr double kGuessedIterations = 8;

// Returns the most registers that vectors need at once, if each 32-bit vector takes one.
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
    // A construct's results wait in registers only if some lanes leave it before others.
    const bool comes_at_end = definition != kNowhere && function.info(value).kind == ValueInfo::Kind::result &&
                              !uniformity.is_divergent(function[definition]);
    changes[comes_at_end ? std::min(function[definition].end - 1, last) : definition] += registers;
    changes[last] -= registers;
  }
  int live = 0;
  int most = 1;
  for (const int change : changes) most = std::max(most, live += change);
  return static_cast<uint32_t>(most);
}

// Looks for a uniform loop of plain arithmetic. Each iteration of such a loop waits for the results of the one before,
// so a wider gang can do its extra work during that wait.
bool has_loop_of_arithmetic(const Function& function, const Uniformity& uniformity) {
  const auto only_computes = [](const Instruction& inner) {
    return has(inner.op, Property::arithmetic | Property::terminator) || inner.op == Op::if_;
  };
  return std::ranges::any_of(function, [&](const Instruction& loop) {
    return loop.op == Op::loop && !uniformity.is_divergent(loop) &&
           std::ranges::all_of(function.all_in(loop.contents()), only_computes);
  });
}

uint32_t best_width(const Function& function, uint32_t subgroup_size, Isa isa) {
  const uint32_t native = isa.level().native_lanes;
  if (function.size() > kLongestInterleaved) return native;
  const Uniformity uniformity(function, subgroup_size, native);
  const uint32_t room = isa.level().registers / register_pressure(function, uniformity);
  return native * std::clamp(std::bit_floor(room), 1U, has_loop_of_arithmetic(function, uniformity) ? 4U : 2U);
}

// Estimates the ratio of all executed instructions to those that communicate across more than `width` lanes.
double work_for_each_exchange(const Function& function, uint32_t subgroup_size, uint32_t width) {
  std::vector<double> repeats(function.size(), 1);
  double work = 0;
  double exchanges = 0;
  for (const Instruction& instruction : function.all_in(function.root().contents())) {
    const double count = repeats[instruction.parent];
    repeats[instruction.position] = instruction.op == Op::loop ? count * kGuessedIterations : count;
    work += count;
    if (instruction.op != Op::elect && reach_of(function, instruction, subgroup_size) > width) exchanges += count;
  }
  return work / std::max(exchanges, 1.0);
}

}  // namespace

uint32_t best_piece_size(const Function& function, uint32_t subgroup_size, Isa isa) {
  const uint32_t native = isa.level().native_lanes;
  const auto is_wide = [&](const Instruction& each) { return reach_of(function, each, subgroup_size) > native; };
  if (std::ranges::none_of(function, is_wide)) return subgroup_size;
  const uint32_t pressure = register_pressure(function, Uniformity(function, subgroup_size, native));
  if (pressure * (subgroup_size / native) <= isa.level().registers) return subgroup_size;
  const uint32_t width = best_width(function, subgroup_size, isa);
  return work_for_each_exchange(function, subgroup_size, width) >= kExchangeCost ? width : subgroup_size;
}

Plan make_plan(const Module& module, uint32_t subgroup_size, Isa isa) {
  const Function& function = module.entry();
  const uint32_t invocations = module.interface.invocations();
  const auto contains = [&](Op op) { return std::ranges::find(function, op, &Instruction::op) != function.end(); };
  uint32_t reach = 1;
  for (const Instruction& each : function) reach = std::max(reach, reach_of(function, each, subgroup_size));
  Plan plan{.isa = isa, .subgroup_size = subgroup_size, .polls = contains(Op::pause)};
  plan.width = std::min(best_width(function, subgroup_size, isa), std::bit_ceil(std::max(invocations, 4U)));
  if (plan.polls) {
    plan.width = subgroup_size;  // subgroups in one gang could not wait for each other
  } else if (reach > 1) {
    plan.subgroup_size = reach;
    plan.width = std::clamp(plan.width, plan.subgroup_size, plan.subgroup_size * kMaxRuns);
  }
  plan.gangs = divide_up(invocations, plan.width);
  plan.suspends = plan.gangs > 1 && (plan.polls || contains(Op::barrier));
  return plan;
}

}  // namespace lanewise::cpu
