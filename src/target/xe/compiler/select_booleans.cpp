// Selects comparisons, logic on booleans, votes and the `select` operation. flags.h says where booleans are kept.

#include <algorithm>

#include "target/xe/compiler/addresses.h"
#include "target/xe/compiler/selection.h"

namespace lanewise::xe {
namespace {

// Says whether a comparison keeps its operands' type, or treats them as signed or unsigned integers.
enum class Reading : uint8_t { as_it_is, as_signed, as_unsigned };

// Gives the condition modifier for one IR comparison.
struct Comparison {
  Op op;
  Condition condition;
  Reading reading;
};

constexpr std::array kComparisons = std::to_array<Comparison>({
    {Op::ieq, Condition::eq, Reading::as_signed},
    {Op::ine, Condition::ne, Reading::as_signed},
    {Op::ult, Condition::lt, Reading::as_unsigned},
    {Op::ule, Condition::le, Reading::as_unsigned},
    {Op::slt, Condition::lt, Reading::as_signed},
    {Op::sle, Condition::le, Reading::as_signed},
    {Op::feq, Condition::eq, Reading::as_it_is},
    {Op::fne, Condition::ne, Reading::as_it_is},
    {Op::flt, Condition::lt, Reading::as_it_is},
    {Op::fle, Condition::le, Reading::as_it_is},
});

const Comparison* comparison_of(const Selection& s, const Operation& operation) {
  const auto* found = std::ranges::find(kComparisons, operation.op, &Comparison::op);
  return found != kComparisons.end() && s.function.type(operation.operands[0]) != Type::i1 ? found : nullptr;
}

// Describes an instruction that tests a condition, before the flag that it will write has been chosen.
struct Test {
  Opcode opcode;
  Condition condition;
  View a;
  View b;

  // Tells whether the test can run once for the whole thread, with its result serving as the lane mask. A comparison of
  // f16 values cannot, because its result would be too narrow.
  bool is_scalar() const { return opcode == Opcode::cmp && a.is_uniform() && b.is_uniform() && a.type != DataType::hf; }
};

Test test_of(Selection& s, const Operation& operation) {
  const Comparison& comparison = *comparison_of(s, operation);
  const auto source = [&](Value value) {
    if (comparison.reading == Reading::as_it_is) return s[value];
    return comparison.reading == Reading::as_signed ? signed_source(s, value) : unsigned_source(s, value);
  };
  const Value a = operation.operands[0];
  const Value b = operation.operands[1];
  const Operation* bits = s.absorbable(a, Op::iand);
  if (bits != nullptr && (operation.op == Op::ieq || operation.op == Op::ine) && s[b].is(0) && !s[a].is_uniform())
    return {Opcode::and_, comparison.condition, s[bits->operands[0]], s[bits->operands[1]]};
  return {Opcode::cmp, comparison.condition, source(a), source(b)};
}

Control& emit_test(Selection& s, const Test& test, uint8_t flag) {
  const DataType type = is_float(test.a.type) ? test.a.type : DataType::d;
  const View nowhere = View::fixed(File::null, 0, type, static_cast<uint8_t>(4 / size_of(type)));
  const View result = test.is_scalar() ? s.selected.scalar(type) : nowhere;
  return s.out.emit(test.opcode, result, {test.a, test.b}).set_flag(flag, test.condition).control;
}

View emit_boolean(Selection& s, const Test& test) {
  const Flag flag = {s.flags.take()};
  emit_test(s, test, flag.number);
  if (!test.is_scalar()) return s.flags.keep(flag);
  const View mask = s.out.last().result.as(DataType::ud);
  s.flags.note(mask, flag, Flags::Extent::first);
  return mask;
}

void define_test(Selection& s, Value boolean, const Test& test) {
  if (test.is_scalar()) s.note_scalar_boolean(boolean);
  s.define(boolean, emit_boolean(s, test));
}

// Returns whether to put off this comparison until the `and` or `or` that follows it and is its only user. There it is
// predicated on the other operand's flag and writes that same flag, so no logical instruction is needed.
bool waits_for_junction(Selection& s, const Operation& comparison) {
  const std::span<const Position> uses = s.uses.of(comparison.result());
  if (uses.size() != 1 || uses[0] != comparison.position + 1) return false;
  const Op op = s.function[uses[0]].op;
  return (op == Op::iand || op == Op::ior) &&
         std::ranges::any_of(comparison.operands, [&](Value it) { return !s[it].is_uniform(); });
}

View emit_chained(Selection& s, Op junction, Value first, const Operation& comparison) {
  const Test test = test_of(s, comparison);
  const Flag flag = flag_of(s, first);
  if (flag.is_inverted) {
    const View mask = s.flags.mask_of(s[first]);
    return s.out.compute(junction == Op::iand ? Opcode::and_ : Opcode::or_, mask.type, {mask, emit_boolean(s, test)});
  }
  (junction == Op::iand ? flag : !flag).predicate(emit_test(s, test, flag.number));
  return s.flags.keep(flag);
}

View select_logic(Selection& s, const Operation& operation) {
  Emitter& out = s.out;
  const Op op = operation.op;
  const std::span<const Value> operands = operation.operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Position position = s.function.info(operands[i]).definition;
    if (position != kNowhere && !s.is_defined(operands[i]))
      return emit_chained(s, op, operands[1 - i], s.function[position]);
  }
  if (std::ranges::all_of(operands, [&](Value it) { return s.is_scalar_boolean(it); }))
    s.note_scalar_boolean(operation.result());
  if (op == Op::ixor && s.function.constant(operands[1]) == 1) return s[operands[0]].inverted();
  const DataType type = s.flags.mask_type();
  const View a = s.flags.mask_of(s[operands[0]]);
  const View b = s.flags.mask_of(s[operands[1]]);
  switch (op) {
    case Op::iand: return out.compute(Opcode::and_, type, {a, b});
    case Op::ior: return out.compute(Opcode::or_, type, {a, b});
    case Op::ieq: return out.compute(Opcode::xor_, type, {a, b.inverted()});
    case Op::select: {
      const View otherwise = out.compute(Opcode::and_, type, {a.inverted(), s.flags.mask_of(s[operands[2]])});
      return out.compute(Opcode::or_, type, {out.compute(Opcode::and_, type, {a, b}), otherwise});
    }
    default: return out.compute(Opcode::xor_, type, {a, b});
  }
}

Test test_of_vote(Selection& s, const Operation& vote) {
  const View mask = s.flags.mask_of(s[vote.operands[0]]);
  const bool is_any = vote.op == Op::vote_any;
  const View found = s.out.compute(Opcode::and_, mask.type, {is_any ? mask : mask.inverted(), active_lanes(s)});
  return {Opcode::cmp, is_any ? Condition::ne : Condition::eq, found, View::immediate(0)};
}

View select_election(Selection& s) {
  if (s.are_all_lanes_active) return View::immediate(1);
  const View active = active_lanes(s);
  const View below = s.out.compute(Opcode::add, DataType::d, {active, View::immediate(~Bits{0}, DataType::d)});
  return s.out.compute(Opcode::and_, DataType::ud, {active, below.inverted()});
}

Test test_of_space(Selection& s, const Operation& operation) {
  const View tag = s.out.widened(s.words(operation.operands[0]).high, 4).as(DataType::ud);
  const auto space = static_cast<Space>(operation.attributes.index);
  if (space == Space::buffer) return {Opcode::cmp, Condition::lt, tag, View::immediate(tag_of(Space::private_))};
  return {Opcode::cmp, Condition::eq, tag, View::immediate(tag_of(space))};
}

View emit_choice(Selection& s, View condition, bool is_scalar_condition, DataType type, View yes, View no) {
  const bool is_scalar = is_scalar_condition && yes.is_uniform() && no.is_uniform();
  const Flag flag = s.flags.load(condition, is_scalar ? Flags::Extent::first : Flags::Extent::active);
  const View result = s.selected.temp(type, is_scalar);
  flag.predicate(s.out.emit(Opcode::sel, result, {yes, no}).control);
  return result;
}

}  // namespace

Flag flag_of(Selection& s, Value boolean) { return s.flags.load(s[boolean], Flags::Extent::active); }

View emit_comparison(Selection& s, Condition condition, View a, View b) {
  return emit_boolean(s, {Opcode::cmp, condition, a, b});
}

View number_of_boolean(Selection& s, View boolean) {
  if (boolean.is(0) || boolean.is(low_bits(32))) return View::immediate(boolean.bits & 1);
  if (boolean.is_vector && !boolean.is_negated) return boolean;
  return emit_choice(s, boolean, false, DataType::ud, View::immediate(1), View::immediate(0));
}

View active_lanes(Selection& s) {
  const DataType type = s.flags.mask_type();
  if (s.are_all_lanes_active) return View::immediate(low_bits(s.out.width()), type);
  const auto [known, is_new] = s.active_lanes.try_emplace(s.out.block());
  if (!is_new) return known->second;
  const uint8_t flag = s.flags.take();
  s.out.emit(Opcode::mov, s.flags.view_of(flag), {View::immediate(0, type)});
  const View anything = View::header(0).as(DataType::uw);
  s.out.emit(Opcode::cmp, View::fixed(File::null, 0, DataType::uw, 1), {anything, anything})
      .set_flag(flag, Condition::eq);
  return known->second = s.flags.keep({flag});
}

void select_boolean(Selection& s, const Operation& operation) {
  const Value boolean = operation.result();
  if (comparison_of(s, operation) != nullptr) {
    if (!waits_for_junction(s, operation)) define_test(s, boolean, test_of(s, operation));
  } else if (operation.op == Op::vote_any || operation.op == Op::vote_all) {
    define_test(s, boolean, test_of_vote(s, operation));
  } else if (operation.op == Op::points_into) {
    define_test(s, boolean, test_of_space(s, operation));
  } else {
    s.define(boolean, operation.op == Op::elect ? select_election(s) : select_logic(s, operation));
  }
}

Words select_choice(Selection& s, const Operation& operation) {
  const Value condition = operation.operands[0];
  const Type type = s.function.type(operation.result());
  const auto source = [&](Value value) {
    if (byte_size(type) == 8) return pack(s, s.words(value));
    return is_float(type) ? s[value] : signed_source(s, value);
  };
  const View yes = source(operation.operands[1]);
  const View no = source(operation.operands[2]);
  const DataType of_result = is_float(type) || byte_size(type) == 8 ? data_type(type) : DataType::d;
  const View chosen = emit_choice(s, s[condition], s.is_scalar_boolean(condition), of_result, yes, no);
  return byte_size(type) == 8 ? unpack(s, chosen) : Words{chosen, {}};
}

}  // namespace lanewise::xe
