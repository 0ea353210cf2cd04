// The solver starts by assuming that lanes never diverge, and only ever weakens what it knows. It visits an instruction
// again whenever a fact that the instruction used changes, until nothing changes.

#include "analysis/uniformity.h"

#include <functional>
#include <queue>

#include "analysis/uses.h"
#include "support/bits.h"

namespace lanewise {

// Fills in a Uniformity. It finds how each value varies across lanes (equal, or stepping by a stride), and for each
// construct whether the lanes leave it together and whether some of them break past it.
class Uniformity::Solver {
 public:
  Solver(Uniformity& facts, const Function& function, uint32_t subgroup_size)
      : facts_(facts),
        function_(function),
        subgroup_size_(subgroup_size),
        uses_(function),
        has_arrived_(function, false),
        jumps_through_(function.size()),
        is_queued_(function.size()) {}

  void run() {
    for (const Value value : ValueRange(0, function_.value_count())) {
      const ValueInfo& about = function_.info(value);
      if (about.definition != kNowhere) continue;
      const unsigned zeros = about.kind == ValueInfo::Kind::constant ? trailing_zeros(about.bits) : 0;
      facts_.values_[value].pattern = {.span = kDispatchSpan, .alignment = static_cast<uint8_t>(zeros)};
    }
    for (const Instruction& instruction : function_) {
      swept_ = instruction.position;
      if (instruction.op == Op::break_) {
        for_each_construct_left(instruction, [&](Position left) { jumps_through_[left].push_back(swept_); });
      }
      visit(instruction);
    }
    while (!queue_.empty()) {
      const Position position = queue_.top();
      queue_.pop();
      is_queued_[position] = false;
      visit(function_[position]);
    }
  }

 private:
  // Calls `action` for each construct that the jump leaves, from the innermost outwards, ending with its target.
  void for_each_construct_left(const Instruction& jump, const std::invocable<Position> auto& action) const {
    for (Position at = jump.parent; at != function_[jump.target].parent; at = function_[at].parent) action(at);
  }

  void revisit(std::span<const Position> positions) {
    for (const Position position : positions) {
      if (position > swept_ || is_queued_[position]) continue;
      is_queued_[position] = true;
      queue_.push(position);
    }
  }

  void set(Value value, const Stride& stride) {
    if (std::exchange(facts_.values_[value], stride).pattern != stride.pattern) revisit(uses_.of(value));
  }

  void merge(ValueRange values, std::span<const Value> incoming, uint32_t span) {
    for (size_t i = 0; i < values.size(); ++i) {
      const LanePattern arriving = facts_.pattern(incoming[i]).within(span);
      set(values[i], {arriving.meet(has_arrived_[values[i]] ? facts_.pattern(values[i]) : arriving)});
      has_arrived_[values[i]] = true;
    }
  }

  void limit_exit_span(Position construct, uint32_t span) {
    uint32_t& exit_span = facts_.constructs_[construct].exit_span;
    if (span >= exit_span) return;
    exit_span = span;
    revisit(jumps_through_[construct]);
  }

  void visit_break(const Instruction& jump) {
    uint32_t span = kDispatchSpan;
    for_each_construct_left(jump, [&](Position left) {
      Construct& construct = facts_.constructs_[left];
      span = std::min(span, construct.exit_span);
      construct.leaks |= left != jump.target && span < facts_.width_;
    });
    limit_exit_span(jump.target, span);
    merge(function_[jump.target].results, jump.operands, span < facts_.width_ ? 1 : span);
  }

  void visit(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::function:
      case Op::block: break;
      case Op::if_:
        limit_exit_span(instruction.position, facts_.pattern(instruction.operands[0]).uniform_span());
        break;
      case Op::loop: merge(instruction.parameters, instruction.operands, kDispatchSpan); break;
      case Op::continue_: merge(function_[instruction.parent].parameters, instruction.operands, kDispatchSpan); break;
      case Op::break_: visit_break(instruction); break;
      default:
        for (const Value result : instruction.results) set(result, transfer(instruction));
    }
  }

  Stride transfer(const Instruction& instruction) const {
    if (has(instruction.op, Property::arithmetic)) {
      std::array<LanePattern, 3> operands;
      std::ranges::transform(instruction.operands, operands.begin(), [&](Value v) { return facts_.pattern(v); });
      return stride_of(function_, instruction, std::span(operands).first(instruction.operands.size()), facts_.width_);
    }
    if (instruction.op == Op::local_index) return {{.span = kWorkgroupSpan, .stride = 1, .alignment = 32}};
    if (instruction.op == Op::lane_id) return {{.span = subgroup_size_, .stride = 1, .alignment = 32}};
    return {{.span = uniform_span(instruction)}};
  }

  uint32_t uniform_span(const Instruction& instruction) const {
    uint32_t of_operands = kDispatchSpan;
    for (const Value operand : instruction.operands) {
      of_operands = std::min(of_operands, facts_.pattern(operand).uniform_span());
    }
    switch (info(instruction.op).varies_with) {
      case VariesWith::operands: return of_operands;
      case VariesWith::workgroup: return kWorkgroupSpan;
      case VariesWith::subgroup: return subgroup_size_;
      case VariesWith::source_lane:
        return std::min(subgroup_size_, facts_.pattern(instruction.operands[1]).uniform_span());
      case VariesWith::memory:
        if (instruction.attributes.space == Space::private_) return 1;
        // On a GPU, one generic address can be each lane's own private memory.
        if (instruction.attributes.space == Space::generic && !function_.variable(instruction.base())) return 1;
        return instruction.is_invariant_load() ? of_operands : std::min(of_operands, facts_.width_);
      default: return 1;
    }
  }

  Uniformity& facts_;
  const Function& function_;
  uint32_t subgroup_size_;
  Uses uses_;
  ValueMap<bool> has_arrived_;
  std::vector<std::vector<Position>> jumps_through_;
  std::priority_queue<Position, std::vector<Position>, std::greater<>> queue_;
  std::vector<bool> is_queued_;
  Position swept_ = 0;
};

Uniformity::Uniformity(const Function& function, uint32_t subgroup_size, uint32_t width)
    : width_(width), values_(function), constructs_(function.size()) {
  Solver(*this, function, subgroup_size).run();
}

}  // namespace lanewise
