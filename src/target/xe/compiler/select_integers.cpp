// Selects integer operations. The ALU extends each source as its type says, and truncates only the result. So a byte or
// a word of a register can be a source as it stands, and extracting it needs no instruction.

#include <algorithm>
#include <bit>

#include "support/error.h"
#include "target/xe/compiler/selection.h"

namespace lanewise::xe {
namespace {

using enum DataType;

// Returns a view of the value with at most 16 bits, if the value is known to fit. A multiplication by it is then one
// instruction, since the multiplier takes only 16 bits of its second source.
std::optional<View> as_word(Selection& s, Value value) {
  const View view = s[value];
  if (view.is_constant() && view.fits_signed_word()) return view.as(w);
  if (view.size() < 4) return view;
  return s.ranges[value].max <= low_bits(16) ? std::optional(view.as(uw)) : std::nullopt;
}

std::array<View, 2> factors_of(Selection& s, const Operation& product) {
  const Value a = product.operands[0];
  const Value b = product.operands[1];
  if (const std::optional<View> word = as_word(s, b)) return {signed_source(s, a), *word};
  if (const std::optional<View> word = as_word(s, a)) return {signed_source(s, b), *word};
  return {signed_source(s, a), signed_source(s, b)};
}

// Returns the factors if the value is a product, or a left shift that acts as one, and a `mad` may absorb it.
std::optional<std::array<View, 2>> absorbable_factors(Selection& s, Value value) {
  if (const Operation* product = s.absorbable(value, Op::imul)) return factors_of(s, *product);
  const Operation* shift = s.absorbable(value, Op::shl);
  const std::optional<Bits> count = shift != nullptr ? s.function.constant(shift->operands[1]) : std::nullopt;
  if (!count || *count >= 16) return std::nullopt;
  return std::array{signed_source(s, shift->operands[0]), View::immediate(Bits{1} << *count, uw)};
}

// Returns the dot product that computes the value, if the value has only one use. dp4a adds a third source at no cost.
const Operation* absorbable_dot_product(const Selection& s, Value value) {
  const Operation* dot = s.producer(value);
  return dot != nullptr && is_dot_product(dot->op) && s.uses.of(value).size() == 1 ? dot : nullptr;
}

bool fits_ternary(View source) { return !source.is_constant() || source.fits_signed_word(); }

// Emits into `result`, or into a new temporary if `result` is null.
View emit_into(Selection& s, View result, Opcode opcode, Emitter::Sources sources) {
  return result.is_null() ? s.out.compute(opcode, d, sources) : s.out.emit(opcode, result, sources).result;
}

View emit_dot_product(Selection& s, const Operation& dot, View addend, View result = {}) {
  const auto bytes = [&](size_t i) {
    return s.out.widened(s[dot.operands[i]], 4).as(has_signed_bytes(dot.op, i) ? d : ud);
  };
  return emit_into(s, result, Opcode::dp4a, {s.out.widened(addend, 4).as(d), bytes(0), bytes(1)});
}

// Emits term + addend fused with the instruction that computes the term, if the chip has such an instruction.
std::optional<View> emit_fused_sum(Selection& s, Value term, View addend, View result = {}) {
  // A uniform term is cheaper to compute once by itself than in every lane.
  if (s[term].is_uniform() && !addend.is_uniform()) return std::nullopt;
  if (const Operation* dot = absorbable_dot_product(s, term)) return emit_dot_product(s, *dot, addend, result);
  if (const auto factors = absorbable_factors(s, term))
    return emit_into(s, result, Opcode::mad, {addend, (*factors)[0], (*factors)[1]});
  const Operation* inner = s.absorbable(term, Op::iadd);
  if (inner == nullptr || !info(Opcode::add3).is_on(s.out.chip())) return std::nullopt;
  const View a = signed_source(s, inner->operands[0]);
  const View b = signed_source(s, inner->operands[1]);
  const bool is_fused_already = std::ranges::any_of(inner->operands, [&](Value operand) {
    return absorbable_factors(s, operand) || absorbable_dot_product(s, operand) != nullptr ||
           s.absorbable(operand, Op::iadd) != nullptr;
  });
  if (is_fused_already || !fits_ternary(b) || !fits_ternary(addend)) return std::nullopt;
  return emit_into(s, result, Opcode::add3, {addend, a, b});
}

View select_sum(Selection& s, const Operation& sum) {
  const View a = signed_source(s, sum.operands[0]);
  const View b = signed_source(s, sum.operands[1]);
  if (sum.op == Op::isub) return s.out.compute(Opcode::add, d, {a, b.negated()});
  if (const std::optional<View> fused = emit_fused_sum(s, sum.operands[0], b)) return *fused;
  if (const std::optional<View> fused = emit_fused_sum(s, sum.operands[1], a)) return *fused;
  return s.out.compute(Opcode::add, d, {a, b});
}

// Returns the view that will stand for an extracted byte or word. A byte with several users is widened once here,
// because the hardware takes a byte only as a first source, and each user might otherwise need its own copy.
View settle(Selection& s, const Operation& operation, View part) {
  if (part.is_constant()) return s.out.widened(part, 4);
  return part.size() == 1 && s.uses.of(operation.result()).size() > 1 ? s.out.compute(Opcode::mov, d, {part}) : part;
}

// Returns a view of `count` bits from bit `first` on, if they are a whole byte or word of the source.
std::optional<View> as_part(View source, Bits first, Bits count, bool is_signed) {
  if ((count != 8 && count != 16) || first % count != 0 || first + count > Bits{8} * source.size()) return std::nullopt;
  const auto size = static_cast<uint32_t>(count / 8);
  return source.as(integer_type(size, is_signed), static_cast<uint32_t>(first / count));
}

// Selects (x >> first) & mask as at most one instruction, if that is possible.
std::optional<View> select_field(Selection& s, const Operation& operation, View mask) {
  const Operation* shift = s.function.producer(operation.operands[0], Op::lshr);
  const std::optional<Bits> first = shift != nullptr ? s.function.constant(shift->operands[1]) : std::nullopt;
  const auto count = static_cast<Bits>(std::popcount(mask.bits));
  // A shift that only picks the upper byte or word has already become a narrow view, so it needs no handling here.
  if (!first || *first + count >= 32 || s[shift->result()].size() < 4) return std::nullopt;
  const View whole = s[shift->operands[0]];
  if (const std::optional<View> part = as_part(whole, *first, count, false)) return settle(s, operation, *part);
  if (const std::optional<View> byte = as_part(whole, *first, 8, false); byte && count < 8)
    return s.out.compute(Opcode::and_, ud, {*byte, mask});
  if (whole.size() < 4 || s.absorbable(shift->result(), Op::lshr) == nullptr) return std::nullopt;
  return s.out.compute(Opcode::bfe, ud, {View::immediate(count), View::immediate(*first), whole.as(ud)});
}

View select_and(Selection& s, const Operation& operation) {
  const View value = s[operation.operands[0]];
  const View mask = s[operation.operands[1]];
  if (mask.is_constant() && is_low_mask(mask.bits)) {
    if (const std::optional<View> field = select_field(s, operation, mask)) return *field;
    if (const std::optional<View> part = as_part(value, 0, static_cast<Bits>(std::popcount(mask.bits)), false))
      return settle(s, operation, *part);
  }
  return s.out.compute(Opcode::and_, ud, {value, mask});
}

View select_right_shift(Selection& s, const Operation& shift) {
  const bool is_signed = shift.op == Op::ashr;
  const View count = s[shift.operands[1]];
  View value = is_signed ? signed_source(s, shift.operands[0]) : unsigned_source(s, shift.operands[0]);
  if (count.is_constant()) {
    const Bits first = count.bits % 32;
    const bool extends_alike = is_signed_integer(value.type) == is_signed;
    const std::optional<View> part = as_part(value, first, (Bits{8} * value.size()) - first, is_signed);
    if (part && extends_alike) return settle(s, shift, *part);
    // The shift drops the bits of the local index that differ between a thread's lanes, so the first lane serves for
    // all.
    if (value == s.inputs.local_index() && (Bits{1} << first) >= s.out.width()) value = value.from(0, 0);
  }
  const bool is_arithmetic = is_signed_integer(value.type);
  return s.out.compute(is_arithmetic ? Opcode::asr : Opcode::shr, is_arithmetic ? d : ud, {value, count});
}

View select_extension(Selection& s, const Operation& operation) {
  const Type from = s.function.type(operation.operands[0]);
  View value = s[operation.operands[0]];
  if (from == Type::i1) {
    if (!s.is_scalar_boolean(operation.operands[0])) return number_of_boolean(s, value);
    return s.out.compute(Opcode::and_, ud, {value, View::immediate(1)});
  }
  if (from == Type::i32) return value;
  // If the operand is a truncated right shift that picks a whole byte or word, that part is read in place.
  const Operation* cut = s.function.producer(operation.operands[0], Op::itrunc);
  const Operation* shift = cut != nullptr ? s.function.producer(cut->operands[0], Op::lshr) : nullptr;
  const bool is_signed = operation.op == Op::sext;
  if (const std::optional<Bits> first = shift != nullptr ? s.function.constant(shift->operands[1]) : std::nullopt) {
    if (const std::optional<View> part = as_part(s[shift->operands[0]], *first, bit_width(from), is_signed))
      return settle(s, operation, *part);
  }
  value = s.out.widened(value, byte_size(from));
  return settle(s, operation, value.as(integer_type(byte_size(from), is_signed)));
}

View emit_extremum(Selection& s, Condition condition, DataType type, View a, View b) {
  const View result = s.out.compute(Opcode::sel, type, {a, b});
  s.out.last().control.condition = condition;
  return result;
}

View select_magnitude(Selection& s, Value value) {
  View source = signed_source(s, value);
  // An immediate takes no modifier.
  if (source.is_constant()) return source.number() < 0 ? source.negated() : source;
  source.is_absolute = true;
  return s.out.compute(Opcode::mov, d, {source});
}

View select_high_product(Selection& s, const Operation& product) {
  const DataType type = product.op == Op::smul_high ? d : ud;
  const View a = s.out.widened(s[product.operands[0]], 4).as(type);
  const View b = s.out.widened(s[product.operands[1]], 4).as(type);
  const View result = s.out.compute(Opcode::mul, type, {a, b});
  s.out.last().kind = Draft::Kind::high_product;
  return result;
}

}  // namespace

View signed_source(Selection& s, Value value) {
  const View view = s[value];
  return view.size() == 4 ? view.as(d) : view;
}

View unsigned_source(Selection& s, Value value) {
  const View view = s[value];
  return view.size() == 4 || is_signed_integer(view.type) ? s.out.widened(view, 4).as(ud) : view;
}

View emit_offset(Selection& s, Value value, uint32_t constant, View result) {
  const View offset = signed_source(s, value);
  const View addend = View::immediate(constant, d);
  if (constant == 0 || offset.is_constant()) {
    const View sum = constant == 0 ? offset : View::immediate(static_cast<uint64_t>(offset.number()) + constant);
    return result.is_null() ? sum : s.out.emit(Opcode::mov, result, {sum}).result;
  }
  if (const std::optional<View> fused = emit_fused_sum(s, value, addend, result)) return *fused;
  return emit_into(s, result, Opcode::add, {offset, addend});
}

View select_integer(Selection& s, const Operation& operation) {
  Emitter& out = s.out;
  const Value a = operation.operands.front();
  const Value b = operation.operands.back();
  const auto on_dword = [&](Opcode opcode) { return out.compute(opcode, ud, {out.widened(s[a], 4).as(ud)}); };
  switch (operation.op) {
    case Op::iadd:
    case Op::isub: return select_sum(s, operation);
    case Op::imul: {
      const auto [first, second] = factors_of(s, operation);
      return out.compute(Opcode::mul, d, {first, second});
    }
    case Op::udot4:
    case Op::sdot4:
    case Op::sudot4: return emit_dot_product(s, operation, View::immediate(0, d));
    case Op::umul_high:
    case Op::smul_high: return select_high_product(s, operation);
    case Op::umin: return emit_extremum(s, Condition::lt, ud, unsigned_source(s, a), unsigned_source(s, b));
    case Op::umax: return emit_extremum(s, Condition::ge, ud, unsigned_source(s, a), unsigned_source(s, b));
    case Op::smin: return emit_extremum(s, Condition::lt, d, signed_source(s, a), signed_source(s, b));
    case Op::smax: return emit_extremum(s, Condition::ge, d, signed_source(s, a), signed_source(s, b));
    case Op::iabs: return select_magnitude(s, a);
    case Op::iand: return select_and(s, operation);
    case Op::ior: return out.compute(Opcode::or_, ud, {s[a], s[b]});
    case Op::ixor: return out.compute(Opcode::xor_, ud, {s[a], s[b]});
    case Op::shl: return out.compute(Opcode::shl, d, {signed_source(s, a), s[b]});
    case Op::lshr:
    case Op::ashr: return select_right_shift(s, operation);
    case Op::bit_count: return on_dword(Opcode::cbit);
    case Op::bit_reverse: return on_dword(Opcode::bfrev);
    case Op::leading_zeros: return on_dword(Opcode::lzd);
    case Op::trailing_zeros: return emit_extremum(s, Condition::lt, ud, on_dword(Opcode::fbl), View::immediate(32));
    case Op::zext:
    case Op::sext: return select_extension(s, operation);
    case Op::itrunc: return s[a];
    default: internal_error("{} should have been lowered", name_of(operation.op));
  }
}

}  // namespace lanewise::xe
