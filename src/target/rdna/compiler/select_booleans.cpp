// Selects comparisons, logic on lane masks, and the `select` operation.
//
// SCC is never allocated. An instruction that needs a uniform boolean in SCC repeats the comparison just before it. The
// first comparison, which made a lane mask, is then usually dead.

#include "target/rdna/compiler/selection.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// Gives the opcodes for one IR comparison on one type.
struct Comparison {
  Op op;
  Type type;
  Opcode vector;
  Opcode inverse;
  std::optional<Opcode> scalar;
};

constexpr std::array kComparisons = std::to_array<Comparison>({
    {Op::ieq, Type::i32, v_cmp_eq_u32, v_cmp_ne_u32, s_cmp_eq_u32},
    {Op::ine, Type::i32, v_cmp_ne_u32, v_cmp_eq_u32, s_cmp_lg_u32},
    {Op::ult, Type::i32, v_cmp_lt_u32, v_cmp_ge_u32, s_cmp_lt_u32},
    {Op::ule, Type::i32, v_cmp_le_u32, v_cmp_gt_u32, s_cmp_le_u32},
    {Op::slt, Type::i32, v_cmp_lt_i32, v_cmp_ge_i32, s_cmp_lt_i32},
    {Op::sle, Type::i32, v_cmp_le_i32, v_cmp_gt_i32, s_cmp_le_i32},
    {Op::ieq, Type::i64, v_cmp_eq_u64, v_cmp_ne_u64, s_cmp_eq_u64},
    {Op::ine, Type::i64, v_cmp_ne_u64, v_cmp_eq_u64, s_cmp_lg_u64},
    {Op::ult, Type::i64, v_cmp_lt_u64, v_cmp_ge_u64},
    {Op::ule, Type::i64, v_cmp_le_u64, v_cmp_gt_u64},
    {Op::slt, Type::i64, v_cmp_lt_i64, v_cmp_ge_i64},
    {Op::sle, Type::i64, v_cmp_le_i64, v_cmp_gt_i64},
    {Op::feq, Type::f16, v_cmp_eq_f16, v_cmp_neq_f16},
    {Op::fne, Type::f16, v_cmp_neq_f16, v_cmp_eq_f16},
    {Op::flt, Type::f16, v_cmp_lt_f16, v_cmp_nlt_f16},
    {Op::fle, Type::f16, v_cmp_le_f16, v_cmp_nle_f16},
    {Op::feq, Type::f32, v_cmp_eq_f32, v_cmp_neq_f32},
    {Op::fne, Type::f32, v_cmp_neq_f32, v_cmp_eq_f32},
    {Op::flt, Type::f32, v_cmp_lt_f32, v_cmp_nlt_f32},
    {Op::fle, Type::f32, v_cmp_le_f32, v_cmp_nle_f32},
    {Op::feq, Type::f64, v_cmp_eq_f64, v_cmp_neq_f64},
    {Op::fne, Type::f64, v_cmp_neq_f64, v_cmp_eq_f64},
    {Op::flt, Type::f64, v_cmp_lt_f64, v_cmp_nlt_f64},
    {Op::fle, Type::f64, v_cmp_le_f64, v_cmp_nle_f64},
});

const Comparison* comparison_of(const Selection& s, const Operation* operation) {
  if (operation == nullptr || operation->operands.size() != 2) return nullptr;
  const Type type = s.function.type(operation->operands[0]);
  const auto* found = std::ranges::find_if(
      kComparisons, [&](const Comparison& row) { return row.op == operation->op && row.type == type; });
  return found != kComparisons.end() ? found : nullptr;
}

std::optional<Opcode> scalar_comparison(Selection& s, Value boolean) {
  const Operation* operation = s.producer(boolean);
  const Comparison* comparison = comparison_of(s, operation);
  if (comparison == nullptr || !s[operation->operands[0]].is_scalar() || !s[operation->operands[1]].is_scalar())
    return std::nullopt;
  return comparison->scalar;
}

Virtual mask_from_scc(Selection& s, Condition condition, Virtual if_true, Virtual if_false) {
  set_scc(s, condition.value);
  if (condition.is_inverted) std::swap(if_true, if_false);
  return s.out.emit(MaskOp::s_cselect, {if_true, if_false});
}

Virtual compare(Selection& s, const Operation& operation, bool is_inverted) {
  if (scalar_comparison(s, operation.result()))
    return mask_from_scc(s, {operation.result(), is_inverted}, s.out.all_lanes(), constant(0));
  const Comparison& comparison = *comparison_of(s, &operation);
  return emit_float(
      s, is_inverted ? comparison.inverse : comparison.vector,
      {float_source(s.function, operation.operands[0]), float_source(s.function, operation.operands[1])})[0];
}

bool is_comparison(const Selection& s, Value boolean) { return comparison_of(s, s.producer(boolean)) != nullptr; }

Virtual select_opposite(Selection& s, Value boolean) {
  return is_comparison(s, boolean) ? compare(s, *s.producer(boolean), true) : s.out.emit(MaskOp::s_not, {s[boolean]});
}

Virtual select_junction(Selection& s, const Operation& operation) {
  const bool is_and = operation.op == Op::iand;
  const std::array sides = {std::pair(operation.operands[0], operation.operands[1]),
                            std::pair(operation.operands[1], operation.operands[0])};
  for (const auto& [other, side] : sides) {
    const Condition condition = condition_of(s, side);
    if (!scalar_comparison(s, condition.value) || s.uses.of(side).size() > 1) continue;
    return is_and ? mask_from_scc(s, condition, s.word(other), constant(0))
                  : mask_from_scc(s, condition, s.out.all_lanes(), s.word(other));
  }
  for (const auto& [other, side] : sides) {
    const Condition condition = condition_of(s, side);
    if (condition.is_inverted)
      return s.out.emit(is_and ? MaskOp::s_andn2 : MaskOp::s_orn2, {s[other], s[condition.value]});
  }
  return s.out.emit(is_and ? MaskOp::s_and : MaskOp::s_or, {s[sides[0].first], s[sides[0].second]});
}

}  // namespace

Condition condition_of(const Selection& s, Value value) {
  const Operation* negation = s.function.producer(value, Op::ixor);
  if (negation == nullptr || s.function.constant(negation->operands[1]) != 1) return {value};
  return {negation->operands[0], true};
}

void set_scc(Selection& s, Value boolean) {
  const Operation* operation = s.producer(boolean);
  if (const std::optional<Opcode> opcode = scalar_comparison(s, boolean)) {
    s.out.emit(*opcode, {s[operation->operands[0]], s[operation->operands[1]]});
    return;
  }
  const bool votes = operation != nullptr && operation->op == Op::vote_any && s.is_from_this_block(boolean);
  s.out.emit(MaskOp::s_and, {s[votes ? operation->operands[0] : boolean], kActiveLanes});
}

Virtual active_lanes_where(Selection& s, Value boolean) {
  // A vector comparison writes 0 for inactive lanes. If it ran in this block, the same lanes were active, so its result
  // needs no AND with EXEC.
  const bool is_clean = s.is_from_this_block(boolean) && is_comparison(s, boolean) && !s.uniformity.is_uniform(boolean);
  return is_clean ? s.word(boolean) : s.out.emit(MaskOp::s_and, {s[boolean], kActiveLanes});
}

Virtual select_boolean(Selection& s, const Operation& operation) {
  if (comparison_of(s, &operation) != nullptr) return compare(s, operation, false);
  if (operation.op == Op::iand || operation.op == Op::ior) return select_junction(s, operation);
  const Condition condition = condition_of(s, operation.result());
  if (condition.is_inverted) return select_opposite(s, condition.value);
  return s.out.emit(operation.op == Op::ieq ? MaskOp::s_xnor : MaskOp::s_xor,
                    {s[operation.operands[0]], s[operation.operands[1]]});
}

Words select_choice(Selection& s, const Operation& operation) {
  const auto [condition, is_inverted] = condition_of(s, operation.operands[0]);
  const Words yes = s[operation.operands[is_inverted ? 2 : 1]];
  const Words no = s[operation.operands[is_inverted ? 1 : 2]];
  const bool is_uniform = s.uniformity.is_uniform(condition);
  if (s.function.type(operation.result()) == Type::i1) {
    if (is_uniform) return mask_from_scc(s, {condition}, yes[0], no[0]);
    const Virtual taken = s.out.emit(MaskOp::s_and, {yes, s[condition]});
    return s.out.emit(MaskOp::s_or, {taken, s.out.emit(MaskOp::s_andn2, {no, s[condition]})});
  }
  const bool is_scalar = is_uniform && yes.is_scalar() && no.is_scalar();
  if (is_scalar) set_scc(s, condition);
  Words chosen;
  for (size_t i = 0; i < yes.size(); ++i) {
    if (yes[i].has_value_of(no[i])) {
      chosen.push_back(yes[i]);
    } else {
      chosen.push_back(is_scalar ? s.out.emit(s_cselect_b32, {yes[i], no[i]})
                                 : s.out.emit(v_cndmask_b32, {no[i], yes[i], s[condition]}));
    }
  }
  return chosen;
}

}  // namespace lanewise::rdna
