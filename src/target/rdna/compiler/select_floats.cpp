#include <numbers>

#include "support/error.h"
#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// Gives the opcode of one IR operation for each width of float.
struct Forms {
  Op op;
  Opcode f16;
  Opcode f32;
  Opcode f64;
};

constexpr Opcode kNone = v_nop;

constexpr std::array kArithmetic = std::to_array<Forms>({
    {Op::fadd, v_add_f16, v_add_f32, v_add_f64},
    {Op::fmul, v_mul_f16, v_mul_f32, v_mul_f64},
    {Op::fma, v_fma_f16, v_fma_f32, v_fma_f64},
    {Op::fmin, v_min_f16, v_min_f32, v_min_f64},
    {Op::fmax, v_max_f16, v_max_f32, v_max_f64},
    {Op::floor, v_floor_f16, v_floor_f32, v_floor_f64},
    {Op::ceil, v_ceil_f16, v_ceil_f32, v_ceil_f64},
    {Op::trunc, v_trunc_f16, v_trunc_f32, v_trunc_f64},
    {Op::round_even, v_rndne_f16, v_rndne_f32, v_rndne_f64},
    {Op::sqrt, v_sqrt_f16, v_sqrt_f32, v_sqrt_f64},
    {Op::reciprocal, v_rcp_f16, v_rcp_f32, v_rcp_f64},
    {Op::rsqrt, v_rsq_f16, v_rsq_f32, v_rsq_f64},
    {Op::exp2, kNone, v_exp_f32, kNone},
    {Op::log2, kNone, v_log_f32, kNone},
    {Op::sin, kNone, v_sin_f32, kNone},
    {Op::cos, kNone, v_cos_f32, kNone},
    {Op::u_to_f, kNone, v_cvt_f32_u32, v_cvt_f64_u32},
    {Op::s_to_f, kNone, v_cvt_f32_i32, v_cvt_f64_i32},
    {Op::f_to_u, kNone, v_cvt_u32_f32, v_cvt_u32_f64},
    {Op::f_to_s, kNone, v_cvt_i32_f32, v_cvt_i32_f64},
});

Opcode opcode_for(Op op, Type type) {
  const auto* forms = std::ranges::find(kArithmetic, op, &Forms::op);
  if (forms == kArithmetic.end()) internal_error("{} should have been lowered", name_of(op));
  return type == Type::f16 ? forms->f16 : (type == Type::f32 ? forms->f32 : forms->f64);
}

Words select_sum(Selection& s, const Operation& sum, Type type) {
  if (const auto fused = as_fma(s.function, s.uses, sum))
    return emit_float(s, opcode_for(Op::fma, type), {(*fused)[0], (*fused)[1], (*fused)[2]});
  const FloatSource a = float_source(s.function, sum.operands[0]);
  const FloatSource given = float_source(s.function, sum.operands[1]);
  const FloatSource b = sum.op == Op::fsub ? given.negated() : given;
  if (b.is_negated && type != Type::f64)
    return emit_float(s, type == Type::f16 ? v_sub_f16 : v_sub_f32, {a, b.negated()});
  return emit_float(s, opcode_for(Op::fadd, type), {a, b});
}

// Emits the ISA's sequence for a correctly rounded quotient: Newton's iteration on operands scaled to stay in range.
Words select_quotient(Selection& s, const Operation& operation, Type type) {
  Emitter& out = s.out;
  const bool is_double = type == Type::f64;
  const Words dividend = out.in_bank(Bank::vector, s[operation.operands[0]]);
  const Words divisor = out.in_bank(Bank::vector, s[operation.operands[1]]);
  const Words one =
      is_double ? Words(constant(0), constant(from_double(type, 1) >> 32)) : constant(from_double(type, 1));
  const Detail first_negated{.modifiers = {.neg = 1}};
  const auto fma = [&](const Words& a, const Words& b, const Words& c) {
    return out.emit_wide(opcode_for(Op::fma, type), {a, b, c});
  };
  const Opcode scale = is_double ? v_div_scale_f64 : v_div_scale_f32;
  const Words bottom = out.emit_wide(scale, {divisor, divisor, dividend});
  const auto residual = [&](const Words& estimate, const Words& of) {
    return out.emit_wide(opcode_for(Op::fma, type), {bottom, estimate, of}, &first_negated);
  };
  Words inverse = out.emit_wide(opcode_for(Op::reciprocal, type), {bottom});
  for (int step = 0; step < (is_double ? 2 : 1); ++step) inverse = fma(residual(inverse, one), inverse, inverse);
  auto [top, is_scaled] = out.emit_with_carry(scale, {dividend, divisor, dividend});
  Words quotient = out.emit_wide(opcode_for(Op::fmul, type), {top, inverse});
  if (!is_double) quotient = fma(residual(quotient, top), inverse, quotient);
  const Words last = residual(quotient, top);
  is_scaled = is_scaled.placed(Virtual::Placement::fixed, number_of(Register::vcc));
  quotient = out.emit_wide(is_double ? v_div_fmas_f64 : v_div_fmas_f32, {last, inverse, quotient, is_scaled});
  return out.emit_wide(is_double ? v_div_fixup_f64 : v_div_fixup_f32, {quotient, divisor, dividend});
}

// Emits fneg or fabs as a bit operation, which ends up dead if every user takes it as a source modifier.
Words select_sign(Selection& s, const Operation& operation, Type type) {
  const Words value = s[operation.operands[0]];
  const Bits sign = sign_bit(type) >> (32 * (value.size() - 1));
  const Virtual top = operation.op == Op::fneg
                          ? emit_word(s.out, Op::ixor, value[value.size() - 1], constant(sign))
                          : emit_word(s.out, Op::iand, value[value.size() - 1], constant(sign - 1));
  return value.size() == 1 ? Words(top) : Words(value[0], top);
}

Opcode conversion_between(Type from, Type to) {
  if (from == Type::f32) return to == Type::f16 ? v_cvt_f16_f32 : v_cvt_f64_f32;
  return from == Type::f16 ? v_cvt_f32_f16 : v_cvt_f32_f64;
}

}  // namespace

Words emit_float(Selection& s, Opcode opcode, std::initializer_list<FloatSource> sources) {
  Detail detail;
  std::array<Words, 3> words;
  size_t count = 0;
  for (const FloatSource& source : sources) {
    detail.modifiers.neg |= (source.is_negated ? 1 : 0) << count;
    detail.modifiers.abs |= (source.is_absolute ? 1 : 0) << count;
    words[count++] = s[source.value];
  }
  const Detail* extra = detail.modifiers != Modifiers{} ? &detail : nullptr;
  if (count == 1) return s.out.emit_wide(opcode, {words[0]}, extra);
  if (count == 2) return s.out.emit_wide(opcode, {words[0], words[1]}, extra);
  return s.out.emit_wide(opcode, {words[0], words[1], words[2]}, extra);
}

Words select_float(Selection& s, const Operation& operation) {
  const Op op = operation.op;
  const Type from = s.function.type(operation.operands[0]);
  const Type to = s.function.type(operation.result());
  const Type type = is_float(to) ? to : from;
  const auto source = [&](size_t index) { return float_source(s.function, operation.operands[index]); };
  switch (op) {
    case Op::fadd:
    case Op::fsub: return select_sum(s, operation, type);
    case Op::fdiv: return select_quotient(s, operation, type);
    case Op::fneg:
    case Op::fabs: return select_sign(s, operation, type);
    case Op::fconvert: return emit_float(s, conversion_between(from, to), {source(0)});
    case Op::sin:
    case Op::cos: {
      const Virtual per_radian = constant(from_double(type, std::numbers::inv_pi / 2));
      return s.out.emit(opcode_for(op, type), {s.out.emit(v_mul_f32, {per_radian, s[operation.operands[0]]})});
    }
    default: break;
  }
  const Opcode opcode = opcode_for(op, type);
  if (operation.operands.size() == 1) return emit_float(s, opcode, {source(0)});
  if (operation.operands.size() == 2) return emit_float(s, opcode, {source(0), source(1)});
  return emit_float(s, opcode, {source(0), source(1), source(2)});
}

}  // namespace lanewise::rdna
