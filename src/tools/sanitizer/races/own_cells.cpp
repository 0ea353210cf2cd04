#include "tools/sanitizer/races/own_cells.h"

#include <cstring>

#include "ir/evaluate.h"
#include "support/bits.h"

namespace lanewise::sanitizer {
namespace {

constexpr uint32_t kDeepestExpression = 100;
constexpr uint64_t kOffsets = uint64_t{1} << 32;

int64_t as_signed(uint32_t word) { return static_cast<int32_t>(word); }

}  // namespace

OwnCells::OwnCells(const Function& function, const Interface& interface, uint32_t subgroup_size,
                   const Dispatch* dispatch)
    : function_(function), dispatch_(dispatch), counts_{} {
  for (size_t axis = 0; axis < kFirstOfWorkgroup; ++axis) {
    counts_[axis] = interface.workgroup_size[axis];
    counts_[kFirstOfWorkgroup + axis] = dispatch != nullptr ? dispatch->workgroup_count[axis] : 1;
  }
  counts_[kLane] = subgroup_size;
  counts_[kSubgroup] = divide_up(interface.invocations(), subgroup_size);
}

OwnCells::Linear OwnCells::Linear::plus(const Linear& other, uint32_t times) const {
  Linear sum{constant + (other.constant * times)};
  for (size_t id = 0; id < kIds; ++id) sum.factors[id] = factors[id] + (other.factors[id] * times);
  return sum;
}

std::optional<OwnCells::Linear> OwnCells::of_query(const Instruction& it, size_t result) const {
  const auto id = [](size_t index, uint32_t first = 0) {
    Linear value{first};
    value.factors[index] = 1;
    return value;
  };
  if (it.op == Op::local_index) return Linear{0, {1, counts_[0], counts_[0] * counts_[1]}};
  if (it.op == Op::local_id) return id(it.attributes.index);
  if (it.op == Op::lane_id) return id(kLane);
  if (it.op == Op::subgroup_id) return id(kSubgroup);
  if (dispatch_ == nullptr) return std::nullopt;
  const uint32_t axis = it.attributes.index;
  if (it.op == Op::workgroup_id) return id(kFirstOfWorkgroup + axis, dispatch_->first_workgroup[axis]);
  if (it.op == Op::workgroup_count) return Linear{dispatch_->workgroup_count[axis]};
  if (it.op != Op::load || function_.producer(it.base(), Op::push_constants) == nullptr) return std::nullopt;
  const uint64_t offset = function_.constant(it.offset()).value_or(kOffsets) + it.attributes.displacement +
                          (result * byte_size(function_.access_type(it)));
  Linear value;
  if (offset + sizeof(value.constant) > dispatch_->push_constants.size()) return std::nullopt;
  std::memcpy(&value.constant, &dispatch_->push_constants[offset], sizeof(value.constant));
  return value;
}

bool OwnCells::is_at_most(const Linear& value, uint32_t limit) const {
  int64_t least = value.constant;
  int64_t most = value.constant;
  for (size_t id = 0; id < kIds; ++id) {
    const int64_t change = as_signed(value.factors[id]) * (counts_[id] - 1);
    if (std::abs(change) > limit) return false;
    (change < 0 ? least : most) += change;
  }
  return least >= 0 && most <= limit;
}

std::optional<OwnCells::Linear> OwnCells::of_arithmetic(const Instruction& it, std::span<const Linear> operands) const {
  const Linear& a = operands.front();
  const Linear& b = operands.back();
  switch (it.op) {
    case Op::zext:
    case Op::sext:
    case Op::itrunc: return a;
    case Op::iadd: return a.plus(b, 1);
    case Op::isub: return a.plus(b, UINT32_MAX);
    case Op::imul:
      if (a.is_constant()) return Linear().plus(b, a.constant);
      return b.is_constant() ? std::optional(Linear().plus(a, b.constant)) : std::nullopt;
    case Op::shl:
      return b.is_constant() && b.constant < 32 ? std::optional(Linear().plus(a, 1U << b.constant)) : std::nullopt;
    default: break;
  }
  // The other operations depend on all the bits of their operands.
  if (operands.size() != 2 || function_.type(it.operands[0]) != Type::i32) return std::nullopt;
  if (a.is_constant() && b.is_constant())
    return Linear{static_cast<uint32_t>(evaluate(it.op, Type::i32, Type::i32, {a.constant, b.constant}))};
  // The front end limits each index like this, so that a huge one cannot wrap around into the buffer.
  if (it.op == Op::umin && b.is_constant() && is_at_most(a, b.constant)) return a;
  return std::nullopt;
}

std::optional<OwnCells::Linear> OwnCells::linear(Value value, uint32_t depth) {
  const ValueInfo& about = function_.info(value);
  if ((about.type != Type::i32 && about.type != Type::i64) || depth > kDeepestExpression) return std::nullopt;
  if (about.kind == ValueInfo::Kind::constant) return Linear{static_cast<uint32_t>(about.bits)};
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  const Instruction& it = function_[about.definition];
  if (!has(it.op, Property::arithmetic)) return known_[value] = of_query(it, it.results.position_of(value));
  std::vector<Linear> operands;
  for (const Value operand : it.operands) {
    const std::optional<Linear> known = linear(operand, depth + 1);
    if (!known) return known_[value] = std::nullopt;
    operands.push_back(*known);
  }
  return known_[value] = of_arithmetic(it, operands);
}

// Like the digits of a number, each id must step further than all those with smaller steps can reach together.
bool OwnCells::sets_apart(const PerId& factors, uint64_t reach) const {
  // An invocation is named either by its local ids, or by its lane and its subgroup.
  const bool is_by_lane = factors[kLane] != 0 || factors[kSubgroup] != 0;
  std::vector<std::pair<uint64_t, uint32_t>> steps;
  for (size_t id = 0; id < kIds; ++id) {
    const bool is_used = is_by_lane ? id >= kFirstOfWorkgroup : id < kLane;
    if (counts_[id] == 1) continue;
    if (!is_used && factors[id] != 0) return false;
    if (is_used) steps.emplace_back(std::abs(as_signed(factors[id])), counts_[id]);
  }
  std::ranges::sort(steps);
  for (const auto& [step, count] : steps) {
    if (step < reach) return false;
    reach += step * (count - 1);
  }
  return reach <= kOffsets;
}

bool OwnCells::holds_for(std::span<const Access> accesses) {
  std::optional<Linear> first;
  int64_t begin = 0;
  int64_t end = 0;
  for (const Access& access : accesses) {
    std::optional<Linear> address = linear(access.offset, 0);
    if (!address || (first && address->factors != first->factors)) return false;
    address->constant += static_cast<uint32_t>(access.start);
    if (!first) first = address;
    const int64_t distance = as_signed(address->constant - first->constant);
    begin = std::min(begin, distance);
    end = std::max(end, distance + access.bytes);
  }
  return !first || sets_apart(first->factors, end - begin);
}

}  // namespace lanewise::sanitizer
