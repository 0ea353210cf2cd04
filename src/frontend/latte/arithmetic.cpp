#include "frontend/latte/arithmetic.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "maths/geometry.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

using enum Opcode;
using Effect = Outcome::Effect;
using Formula = std::function<Outcome(const Sources&)>;

constexpr double kLargest = std::numeric_limits<float>::max();

std::optional<double> known_float(Expr value) {
  const std::optional<Bits> bits = known(value);
  return bits ? std::optional(to_double(Type::f32, *bits)) : std::nullopt;
}

// Multiplies the first two sources. Unless `is_ieee` is set, 0 times anything is 0, even infinity or NaN. When a factor
// is a normal constant, that rule changes only the sign of a zero, so a plain multiplication is used.
Expr product(const Sources& s, bool is_ieee) {
  const Expr a = s.real(0);
  const Expr b = s.real(1);
  const auto is_ordinary = [](Expr factor) { return std::isnormal(known_float(factor).value_or(0)); };
  if (!is_ieee && (known_float(a) == 0 || known_float(b) == 0)) return s.zero;
  return is_ieee || s.has_plain_products || is_ordinary(a) || is_ordinary(b) ? a * b : a.apply(Op::fmul_zero, b);
}

// Comparisons.

enum class Relation : uint8_t { equal, unequal, greater, at_least, less, at_most };
// Says whether a comparison treats its operands' bits as floats, signed integers or unsigned integers.
enum class Reading : uint8_t { real, signed_, unsigned_ };

// Emits the IR that compares two operands of an ALU instruction.
struct Comparison {
  Relation relation;
  Reading reading = Reading::real;

  Expr operator()(Expr a, Expr b) const {
    constexpr std::array<std::array<Op, 4>, 3> kOps = {{{Op::feq, Op::fne, Op::flt, Op::fle},
                                                        {Op::ieq, Op::ine, Op::slt, Op::sle},
                                                        {Op::ieq, Op::ine, Op::ult, Op::ule}}};
    const Type type = reading == Reading::real ? Type::f32 : Type::i32;
    const auto index = static_cast<size_t>(relation);
    if (relation == Relation::greater || relation == Relation::at_least) std::swap(a, b);
    return a.as(type).apply(kOps[static_cast<size_t>(reading)][relation >= Relation::less ? index - 2 : index],
                            b.as(type));
  }
};

// Lists the opcodes that make the same comparison. Each field is one use of the comparison's result, and is empty if no
// opcode makes that use of it.
struct Comparers {
  Comparison compare;
  std::optional<Opcode> to_float;
  std::optional<Opcode> to_mask;
  std::optional<Opcode> test;
  std::optional<Opcode> counted_test;
  std::optional<Opcode> kill;
  std::optional<Opcode> choice;
};

constexpr auto kComparers = std::to_array<Comparers>({
    {{Relation::equal}, sete, sete_dx10, pred_sete, pred_sete_push, kille, cnde},
    {{Relation::unequal}, setne, setne_dx10, pred_setne, pred_setne_push, killne},
    {{Relation::greater}, setgt, setgt_dx10, pred_setgt, pred_setgt_push, killgt, cndgt},
    {{Relation::at_least}, setge, setge_dx10, pred_setge, pred_setge_push, killge, cndge},
    {{Relation::equal, Reading::signed_}, {}, sete_int, pred_sete_int, pred_sete_push_int, kille_int, cnde_int},
    {{Relation::unequal, Reading::signed_}, {}, setne_int, pred_setne_int, pred_setne_push_int, killne_int},
    {{Relation::greater, Reading::signed_}, {}, setgt_int, pred_setgt_int, pred_setgt_push_int, killgt_int, cndgt_int},
    {{Relation::at_least, Reading::signed_}, {}, setge_int, pred_setge_int, pred_setge_push_int, killge_int, cndge_int},
    {{Relation::less, Reading::signed_}, {}, {}, {}, pred_setlt_push_int},
    {{Relation::at_most, Reading::signed_}, {}, {}, {}, pred_setle_push_int},
    {{Relation::greater, Reading::unsigned_}, {}, setgt_uint, pred_setgt_uint, {}, killgt_uint},
    {{Relation::at_least, Reading::unsigned_}, {}, setge_uint, pred_setge_uint, {}, killge_uint},
});

// Makes the outcome of a PRED_SET instruction, which tests `holds`. The value that it writes is 0 if the test holds,
// and `otherwise` if it fails.
Outcome tested(Expr holds, Expr otherwise) { return {select(holds, 0, otherwise), Effect::tests, holds}; }

void add_comparers(std::map<Opcode, Formula>& formulas, const Comparers& row) {
  const auto add_if = [&](std::optional<Opcode> opcode, Formula formula) {
    if (opcode) formulas.emplace(*opcode, std::move(formula));
  };
  const auto holds = [&row](const Sources& s) { return row.compare(s.bits[0], s.bits[1]); };
  add_if(row.to_float, [=](const Sources& s) { return select(holds(s), 1, s.zero); });
  add_if(row.to_mask, [=](const Sources& s) { return select(holds(s), -1, s.zero.as(Type::i32)); });
  add_if(row.test, [=](const Sources& s) { return tested(holds(s), s.zero.number(1)); });
  add_if(row.counted_test, [&row](const Sources& s) {
    return tested(equal(s.real(0), 0) & row.compare(s.bits[1], s.zero), s.real(0) + 1);
  });
  add_if(row.kill, [=](const Sources& s) { return Outcome(select(holds(s), 1, s.zero), Effect::kills, holds(s)); });
  add_if(row.choice,
         [&row](const Sources& s) { return select(row.compare(s.bits[0], s.zero), s.integer(1), s.integer(2)); });
}

// The other instructions.

Formula on_floats(Op op) {
  return [op](const Sources& s) { return s.bits.size() == 1 ? s.real(0).apply(op) : s.real(0).apply(op, s.real(1)); };
}

Formula on_integers(Op op) {
  return [op](const Sources& s) { return s.integer(0).apply(op, s.integer(1)); };
}

Formula conversion(Op op, Type from, Type to) {
  return [=](const Sources& s) { return s.bits[0].as(from).convert(op, to); };
}

// Applies `op`, and replaces an infinite result with the largest float of the same sign. A NaN stays a NaN.
Formula kept_finite(Op op) {
  return [=](const Sources& s) {
    const Expr result = s.real(0).apply(op);
    const Expr above = select(result <= -kLargest, -kLargest, result);
    return select(kLargest < above, kLargest, above);
  };
}

Formula zero_if_infinite(Op op) {
  return [=](const Sources& s) {
    const Expr result = s.real(0).apply(op);
    return select(equal(result, -kInfinity), -0.0, select(equal(result, kInfinity), 0, result));
  };
}

Formula of_turns(Op op) {
  return [op](const Sources& s) { return (s.real(0) * (2 * std::numbers::pi)).apply(op); };
}

Formula multiply_add(bool is_ieee, double scale) {
  return [=](const Sources& s) { return (product(s, is_ieee) + s.real(2)) * scale; };
}

// Computes MUL_LIT, which serves the specular term of fixed-function lighting. It multiplies the first two sources, but
// gives the most negative float unless the second is above that and the third is positive.
Formula multiply_lit(double scale) {
  return [=](const Sources& s) {
    const Expr is_lit = (-kLargest < s.real(1)) & (0 < s.real(2));
    return select(is_lit, product(s, false), -kLargest) * scale;
  };
}

Outcome address(Expr index) { return {clamp(index, -256, 255), Effect::sets_address}; }
Expr floored(Expr value) { return value.apply(Op::floor).convert(Op::f_to_s, Type::i32); }

// Returns the larger value. Unlike fmax, it returns `b` if either value is NaN.
Expr larger(Expr a, Expr b) { return select(b <= a, a, b); }

std::map<Opcode, Formula> all_formulas() {
  std::map<Opcode, Formula> formulas = {
      {nop_, [](const Sources& s) { return s.zero; }},
      {mov, [](const Sources& s) { return s.bits[0]; }},
      {add, on_floats(Op::fadd)},
      {mul, [](const Sources& s) { return product(s, false); }},
      {mul_ieee, [](const Sources& s) { return product(s, true); }},
      {muladd, multiply_add(false, 1)},
      {muladd_m2, multiply_add(false, 2)},
      {muladd_m4, multiply_add(false, 4)},
      {muladd_d2, multiply_add(false, 0.5)},
      {muladd_ieee, multiply_add(true, 1)},
      {muladd_ieee_m2, multiply_add(true, 2)},
      {muladd_ieee_m4, multiply_add(true, 4)},
      {muladd_ieee_d2, multiply_add(true, 0.5)},
      {mul_lit, multiply_lit(1)},
      {mul_lit_m2, multiply_lit(2)},
      {mul_lit_m4, multiply_lit(4)},
      {mul_lit_d2, multiply_lit(0.5)},
      {max, [](const Sources& s) { return larger(s.real(0), s.real(1)); }},
      {min, [](const Sources& s) { return select(s.real(0) < s.real(1), s.real(0), s.real(1)); }},
      {max_dx10, on_floats(Op::fmax)},
      {min_dx10, on_floats(Op::fmin)},
      {fract, [](const Sources& s) { return s.real(0) - s.real(0).apply(Op::floor); }},
      {trunc, on_floats(Op::trunc)},
      {ceil, on_floats(Op::ceil)},
      {rndne, on_floats(Op::round_even)},
      {floor, on_floats(Op::floor)},
      {exp_ieee, on_floats(Op::exp2)},
      {log_ieee, on_floats(Op::log2)},
      {log_clamped, kept_finite(Op::log2)},
      {recip_ieee, on_floats(Op::reciprocal)},
      {recip_clamped, kept_finite(Op::reciprocal)},
      {recip_ff, zero_if_infinite(Op::reciprocal)},
      {recipsqrt_ieee, on_floats(Op::rsqrt)},
      {recipsqrt_clamped, kept_finite(Op::rsqrt)},
      {recipsqrt_ff, zero_if_infinite(Op::rsqrt)},
      {sqrt_ieee, on_floats(Op::sqrt)},
      {sin, of_turns(Op::sin)},
      {cos, of_turns(Op::cos)},

      {flt_to_int, conversion(Op::f_to_s, Type::f32, Type::i32)},
      {flt_to_uint, conversion(Op::f_to_u, Type::f32, Type::i32)},
      {int_to_flt, conversion(Op::s_to_f, Type::i32, Type::f32)},
      {uint_to_flt, conversion(Op::u_to_f, Type::i32, Type::f32)},
      {and_int, on_integers(Op::iand)},
      {or_int, on_integers(Op::ior)},
      {xor_int, on_integers(Op::ixor)},
      {not_int, [](const Sources& s) { return ~s.integer(0); }},
      {add_int, on_integers(Op::iadd)},
      {sub_int, on_integers(Op::isub)},
      {max_int, on_integers(Op::smax)},
      {min_int, on_integers(Op::smin)},
      {max_uint, on_integers(Op::umax)},
      {min_uint, on_integers(Op::umin)},
      {ashr_int, on_integers(Op::ashr)},
      {lshr_int, on_integers(Op::lshr)},
      {lshl_int, on_integers(Op::shl)},
      {mullo_int, on_integers(Op::imul)},
      {mullo_uint, on_integers(Op::imul)},
      {mulhi_int, on_integers(Op::smul_high)},
      {mulhi_uint, on_integers(Op::umul_high)},
      {recip_int, [](const Sources& s) { return s.integer(0).bits(INT32_MAX).apply(Op::sdiv, s.integer(0)); }},
      {recip_uint, [](const Sources& s) { return s.integer(0).bits(UINT32_MAX) / s.integer(0); }},

      {mova, [](const Sources& s) { return address(floored(s.real(0) + 0.5)); }},
      {mova_floor, [](const Sources& s) { return address(floored(s.real(0))); }},
      {mova_int, [](const Sources& s) { return address(s.integer(0)); }},
      {mova_gpr_int, [](const Sources& s) { return address(s.integer(0)); }},

      {pred_set_inv,
       [](const Sources& s) { return tested(equal(s.real(0), 1), select(equal(s.real(0), 0), 1, s.real(0))); }},
      {pred_set_pop, [](const Sources& s) { return tested(s.real(0) <= s.real(1), s.real(0) - s.real(1)); }},
      {pred_set_clr, [](const Sources& s) { return tested(s.zero < s.zero, s.zero.number(kLargest)); }},
      {pred_set_restore, [](const Sources& s) { return tested(equal(s.real(0), 0), s.real(0)); }},
  };
  for (const Comparers& row : kComparers) add_comparers(formulas, row);
  return formulas;
}

// Sums the products of the four slots. Compilers fill the unused slots of a shorter dot product with zeros, so terms
// that are known to be zero are left out.
Expr dot_product(std::span<const Sources> slots, bool is_ieee) {
  std::optional<Expr> sum;
  for (const Sources& slot : slots) {
    const Expr term = product(slot, is_ieee);
    if (known_float(term) != 0) sum = sum ? *sum + term : term;
  }
  return sum.value_or(slots[0].zero);
}

// Computes CUBE. The first sources of the four slots are a direction's z, z, x and y. The four results are the
// coordinates t and s, twice the component along the major axis, and the number of the face.
Exprs project_on_cube(std::span<const Sources> slots) {
  const auto [axis, major, is_backwards, s, t] =
      maths::point_on_cube(slots[2].real(0), slots[3].real(0), slots[0].real(0));
  return {t, s, major * 2, axis.pick(s.number(0), s.number(2), s.number(4)) + select(is_backwards, 1, s.number(0))};
}

}  // namespace

Outcome compute(Opcode opcode, const Sources& sources) {
  static const std::map<Opcode, Formula> kFormulas = all_formulas();
  const auto formula = kFormulas.find(opcode);
  if (formula == kFormulas.end()) fail("{} works on doubles, which cannot be translated", name_of(opcode));
  return formula->second(sources);
}

Exprs reduce(Opcode opcode, std::span<const Sources> slots) {
  if (opcode == cube) return project_on_cube(slots);
  if (opcode != max4) return Exprs(kChannels, dot_product(slots, opcode == dot4_ieee));
  return Exprs(kChannels,
               larger(larger(slots[0].real(0), slots[1].real(0)), larger(slots[2].real(0), slots[3].real(0))));
}

}  // namespace lanewise::latte
