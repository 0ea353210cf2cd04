#include "ir/evaluate.h"
#include "support/bits.h"
#include "support/error.h"
#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// Gives the scalar and the vector opcode of one IR operation.
struct Forms {
  Op op;
  Opcode scalar;
  Opcode vector;
  bool is_reversed = false;  // the vector form takes the second operand first
};

constexpr std::array kOnWords = std::to_array<Forms>({
    {Op::iadd, s_add_i32, v_add_nc_u32},
    {Op::isub, s_sub_i32, v_sub_nc_u32},
    {Op::imul, s_mul_i32, v_mul_lo_u32},
    {Op::umul_high, s_mul_hi_u32, v_mul_hi_u32},
    {Op::smul_high, s_mul_hi_i32, v_mul_hi_i32},
    {Op::umin, s_min_u32, v_min_u32},
    {Op::umax, s_max_u32, v_max_u32},
    {Op::smin, s_min_i32, v_min_i32},
    {Op::smax, s_max_i32, v_max_i32},
    {Op::iand, s_and_b32, v_and_b32},
    {Op::ior, s_or_b32, v_or_b32},
    {Op::ixor, s_xor_b32, v_xor_b32},
    {Op::shl, s_lshl_b32, v_lshlrev_b32, true},
    {Op::lshr, s_lshr_b32, v_lshrrev_b32, true},
    {Op::ashr, s_ashr_i32, v_ashrrev_i32, true},
    {Op::bit_reverse, s_brev_b32, v_bfrev_b32},
    {Op::leading_zeros, s_flbit_i32_b32, v_ffbh_u32},
    {Op::trailing_zeros, s_ff1_i32_b32, v_ffbl_b32},
});

constexpr std::array kWideShifts = std::to_array<Forms>({
    {Op::shl, s_lshl_b64, v_lshlrev_b64},
    {Op::lshr, s_lshr_b64, v_lshrrev_b64},
    {Op::ashr, s_ashr_i64, v_ashrrev_i64},
});

const Forms& forms_of(std::span<const Forms> table, Op op) {
  const auto found = std::ranges::find(table, op, &Forms::op);
  if (found == table.end()) internal_error("{} should have been lowered", name_of(op));
  return *found;
}

bool is_scalar(const Virtual& word) { return !word.is_in(Bank::vector); }

Virtual emit_unary(Emitter& out, Op op, Virtual a) {
  const Forms& forms = forms_of(kOnWords, op);
  return out.emit(is_scalar(a) ? forms.scalar : forms.vector, {a});
}

// Folds an operation on a constant, which is worthwhile because the halves of 64-bit values are often constants.
std::optional<Virtual> simplified(Op op, Virtual a, Virtual b) {
  if (!b.is_constant()) return std::nullopt;
  if (a.is_constant()) return constant(evaluate(op, Type::i32, Type::i32, {a.bits, b.bits}));
  if (identity_of(op, Type::i32) == b.bits) return a;
  if (b.bits != 0) return std::nullopt;
  if (op == Op::shl || op == Op::lshr || op == Op::ashr || op == Op::isub) return a;
  return op == Op::imul || op == Op::umul_high || op == Op::iand ? std::optional(b) : std::nullopt;
}

Virtual select_product(Selection& s, Value a, Value b) {
  // A 24-bit multiplication runs at four times the rate of a 32-bit one.
  const bool is_short = std::max(s.ranges[a].max, s.ranges[b].max) <= low_bits(24);
  const auto is_short_signed = [&](Value value) {
    return s.ranges[value].max <= low_bits(23) || s.function.producer(value, Op::sext) != nullptr;
  };
  if (!s[a].is_scalar() || !s[b].is_scalar()) {
    if (is_short) return s.out.emit(v_mul_u32_u24, {s[b], s[a]});
    if (is_short_signed(a) && is_short_signed(b)) return s.out.emit(v_mul_i32_i24, {s[b], s[a]});
  }
  return emit_word(s.out, Op::imul, s.word(a), s.word(b));
}

// Tells whether a 64-bit value's high word is just the sign extension of its low word.
bool is_sign_extension(const Selection& s, Value value) {
  const std::optional<Bits> bits = s.function.constant(value);
  return bits ? sign_extend(*bits, 32) == static_cast<int64_t>(*bits) : s.function.producer(value, Op::sext) != nullptr;
}

Words select_wide_product(Selection& s, Value left, Value right) {
  const Words a = s[left];
  const Words b = s[right];
  const bool is_signed = is_sign_extension(s, left) && is_sign_extension(s, right);
  Words product;
  if (a.is_scalar() && b.is_scalar()) {
    product.push_back(emit_word(s.out, Op::imul, a[0], b[0]));
    product.push_back(emit_word(s.out, is_signed ? Op::smul_high : Op::umul_high, a[0], b[0]));
  } else {
    product = s.out.emit_wide(is_signed ? v_mad_i64_i32 : v_mad_u64_u32, {a[0], b[0], constant(0)});
    // The result must not share a register with a source, because GFX11 could then read the new low word in place of
    // that source.
    s.out.last().effects.clobbers_early = true;
  }
  if (is_signed) return product;
  const Virtual first = emit_word(s.out, Op::iadd, product[1], emit_word(s.out, Op::imul, a[0], b[1]));
  return {product[0], emit_word(s.out, Op::iadd, first, emit_word(s.out, Op::imul, a[1], b[0]))};
}

Words emit_wide_shift(Emitter& out, Op op, const Words& a, Virtual count) {
  if (count.is_constant() && count.bits % 64 >= 32) {
    const Virtual rest = constant(count.bits % 32);
    if (op == Op::shl) return {constant(0), emit_word(out, op, a[0], rest)};
    const Virtual low = emit_word(out, op, a[1], rest);
    return {low, op == Op::lshr ? constant(0) : emit_word(out, op, a[1], constant(31))};
  }
  const Forms& forms = forms_of(kWideShifts, op);
  return a.is_scalar() && is_scalar(count) ? out.emit_wide(forms.scalar, {a, count})
                                           : out.emit_wide(forms.vector, {count, a});
}

Words select_wide(Selection& s, const Operation& operation) {
  const Op op = operation.op;
  const Words a = s[operation.operands[0]];
  const Words b = s[operation.operands[1]];
  switch (op) {
    case Op::advance: return emit_sum(s.out, Op::iadd, a, b);
    case Op::iadd:
    case Op::isub: return emit_sum(s.out, op, a, b);
    case Op::imul: return select_wide_product(s, operation.operands[0], operation.operands[1]);
    case Op::iand:
    case Op::ior:
    case Op::ixor: {
      const Virtual low = emit_word(s.out, op, a[0], b[0]);
      return {low, emit_word(s.out, op, a[1], b[1])};
    }
    default: return emit_wide_shift(s.out, op, a, b[0]);
  }
}

Virtual zero_extended(Selection& s, Value value) {
  const Type type = s.function.type(value);
  if (type == Type::i1) {
    if (!s.uniformity.is_uniform(value)) return s.out.emit(v_cndmask_b32, {constant(0), constant(1), s[value]});
    set_scc(s, value);
    return s.out.emit(s_cselect_b32, {constant(1), constant(0)});
  }
  const Operation* load = s.function.producer(value, Op::load);
  if (type == Type::i32 || (load != nullptr && !s[value].is_scalar())) return s.word(value);
  return emit_word(s.out, Op::iand, s.word(value), constant(low_bits(bit_width(type))));
}

Words select_extension(Selection& s, const Operation& operation) {
  const Value value = operation.operands[0];
  const unsigned width = bit_width(s.function.type(value));
  const bool is_wide = s.function.type(operation.result()) == Type::i64;
  if (operation.op == Op::zext || s.ranges.is_non_negative(value)) {
    const Virtual low = zero_extended(s, value);
    return is_wide ? Words(low, constant(0)) : Words(low);
  }
  Virtual low = s.word(value);
  if (width < 32) {
    low = is_scalar(low) ? s.out.emit(width == 8 ? s_sext_i32_i8 : s_sext_i32_i16, {low})
                         : s.out.emit(v_bfe_i32, {low, constant(0), constant(width)});
  }
  return is_wide ? Words(low, emit_word(s.out, Op::ashr, low, constant(31))) : Words(low);
}

}  // namespace

Virtual emit_word(Emitter& out, Op op, Virtual a, Virtual b) {
  if (has(op, Property::commutative) && a.is_constant()) std::swap(a, b);
  if (const std::optional<Virtual> simpler = simplified(op, a, b)) return *simpler;
  const Forms& forms = forms_of(kOnWords, op);
  if (is_scalar(a) && is_scalar(b)) return out.emit(forms.scalar, {a, b});
  return forms.is_reversed ? out.emit(forms.vector, {b, a}) : out.emit(forms.vector, {a, b});
}

Words emit_sum(Emitter& out, Op op, const Words& a, const Words& b) {
  const bool adds = op == Op::iadd;
  if (is_constant(b[0], 0)) return {a[0], emit_word(out, op, a[1], b[1])};
  if (adds && is_constant(a[0], 0)) return {b[0], emit_word(out, op, a[1], b[1])};
  if (a.is_scalar() && b.is_scalar()) {
    const Virtual low = out.emit(adds ? s_add_u32 : s_sub_u32, {a[0], b[0]});
    return {low, out.emit(adds ? s_addc_u32 : s_subb_u32, {a[1], b[1]})};
  }
  const auto [low, carry] = out.emit_with_carry(adds ? v_add_co_u32 : v_sub_co_u32, {a[0], b[0]});
  return {low[0], out.emit(adds ? v_add_co_ci_u32 : v_sub_co_ci_u32, {a[1], b[1], carry})};
}

Words select_integer(Selection& s, const Operation& operation) {
  const Op op = operation.op;
  const Value first = operation.operands.front();
  if (op == Op::zext || op == Op::sext) return select_extension(s, operation);
  if (is_dot_product(op)) return select_dot_product(s, operation);
  if (op != Op::itrunc && bit_width(s.function.type(first)) == 64) return select_wide(s, operation);
  const Virtual a = s.word(first);
  switch (op) {
    case Op::itrunc: return a;
    case Op::imul: return select_product(s, first, operation.operands[1]);
    case Op::iabs:
      if (is_scalar(a)) return s.out.emit(s_abs_i32, {a});
      return emit_word(s.out, Op::smax, a, emit_word(s.out, Op::isub, constant(0), a));
    case Op::bit_count:
      return is_scalar(a) ? s.out.emit(s_bcnt1_i32_b32, {a}) : s.out.emit(v_bcnt_u32_b32, {a, constant(0)});
    case Op::bit_reverse: return emit_unary(s.out, op, a);
    case Op::leading_zeros:
    // The hardware gives -1 for a source of 0, which the minimum turns into 32.
    case Op::trailing_zeros: return emit_word(s.out, Op::umin, emit_unary(s.out, op, a), constant(32));
    default: return emit_word(s.out, op, a, s.word(operation.operands[1]));
  }
}

}  // namespace lanewise::rdna
