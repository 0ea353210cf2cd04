#include "analysis/ranges.h"

#include <algorithm>
#include <bit>

#include "ir/limits.h"
#include "support/bits.h"

namespace lanewise {

Ranges::Ranges(const Function& function, const Interface& interface)
    : function_(function), interface_(interface), ranges_(function) {
  for (const Value value : ValueRange(0, function.value_count())) {
    const std::optional<Bits> constant = function.constant(value);
    ranges_[value] = {constant.value_or(0), constant.value_or(low_bits(bit_width(function.type(value))))};
  }
  for (const Instruction& instruction : function) {
    if (instruction.results.size() != 1) continue;
    Range& range = ranges_[instruction.result()];
    const bool is_boolean = function.type(instruction.result()) == Type::i1;
    const std::optional<Range> found = !has(instruction.op, Property::arithmetic) ? of_query(instruction)
                                       : is_boolean                               ? of_comparison(instruction)
                                                                                  : of_arithmetic(instruction);
    // A bound above the type's maximum means that the result may wrap around, so the full range is kept.
    if (found && found->max <= range.max) range = *found;
  }
}

std::optional<Range> Ranges::of_query(const Instruction& instruction) const {
  switch (instruction.op) {
    case Op::local_index: return Range{0, interface_.invocations() - 1};
    case Op::local_id: return Range{0, interface_.workgroup_size[instruction.attributes.index] - 1};
    case Op::lane_id: return Range{0, kMaxSubgroupSize - 1};
    case Op::workgroup_id: return Range{0, kMaxWorkgroupsPerAxis - 1};
    case Op::buffer_size: return Range{0, kMaxBufferBytes};
    default: return std::nullopt;
  }
}

std::optional<Range> Ranges::of_arithmetic(const Instruction& instruction) const {
  const Range a = ranges_[instruction.operands.front()];
  const Range b = ranges_[instruction.operands.back()];
  const unsigned width = bit_width(function_.type(instruction.result()));
  const bool is_small = std::max(a.max, b.max) <= low_bits(32);  // so that nothing below overflows
  const auto when = [](bool condition, Range range) { return condition ? std::optional(range) : std::nullopt; };
  switch (instruction.op) {
    case Op::iadd: return when(is_small, {a.min + b.min, a.max + b.max});
    case Op::isub: return when(a.min >= b.max, {a.min - b.max, a.max - b.min});
    case Op::imul: return when(is_small, {a.min * b.min, a.max * b.max});
    case Op::udiv: return Range{a.min / std::max<Bits>(b.max, 1), a.max / std::max<Bits>(b.min, 1)};
    case Op::urem: return Range{0, std::min(a.max, std::max<Bits>(b.max, 1) - 1)};
    case Op::umin: return Range{std::min(a.min, b.min), std::min(a.max, b.max)};
    case Op::umax: return Range{std::max(a.min, b.min), std::max(a.max, b.max)};
    case Op::iand: return Range{0, std::min(a.max, b.max)};
    case Op::ior:
    case Op::ixor: return Range{0, low_bits(static_cast<unsigned>(std::bit_width(a.max | b.max)))};
    case Op::shl: return when(is_small && b.max < std::min(width, 32U), {a.min << b.min % 32, a.max << b.max % 32});
    case Op::lshr: return b.max < width ? Range{a.min >> b.max, a.max >> b.min} : Range{0, a.max};
    case Op::bit_count:
    case Op::leading_zeros:
    case Op::trailing_zeros: return Range{0, width};
    case Op::udot4: return Range{0, Bits{4} * UINT8_MAX * UINT8_MAX};
    case Op::zext:
    case Op::itrunc: return a;
    case Op::select: {
      const Range yes = ranges_[instruction.operands[1]];
      return Range{std::min(yes.min, b.min), std::max(yes.max, b.max)};
    }
    default: return std::nullopt;
  }
}

std::optional<Range> Ranges::of_comparison(const Instruction& instruction) const {
  const Value left = instruction.operands.front();
  const Value right = instruction.operands.back();
  const Range a = ranges_[left];
  const Range b = ranges_[right];
  const auto boolean = [](bool always, bool never) { return Range{always ? 1U : 0U, never ? 0U : 1U}; };
  const bool is_signed = instruction.op == Op::slt || instruction.op == Op::sle;
  if (is_signed && !(is_non_negative(left) && is_non_negative(right))) return std::nullopt;
  const bool disjoint = a.max < b.min || b.max < a.min;
  switch (instruction.op) {
    case Op::ult:
    case Op::slt: return boolean(a.max < b.min, a.min >= b.max);
    case Op::ule:
    case Op::sle: return boolean(a.max <= b.min, a.min > b.max);
    case Op::ieq: return boolean(false, disjoint);
    case Op::ine: return boolean(disjoint, false);
    default: return std::nullopt;
  }
}

}  // namespace lanewise
