#include <algorithm>

#include "analysis/patterns.h"
#include "support/error.h"
#include "target/xe/compiler/selection.h"

namespace lanewise::xe {
namespace {

// Gives the Xe instruction that does one IR operation on floats.
struct Form {
  Op op;
  Opcode opcode;
  Condition condition = Condition::none;
  MathFunction function{};
};

constexpr std::array kForms = std::to_array<Form>({
    {Op::fmul, Opcode::mul},
    {Op::fmin, Opcode::sel, Condition::lt},
    {Op::fmax, Opcode::sel, Condition::ge},
    {Op::floor, Opcode::rndd},
    {Op::ceil, Opcode::rndu},
    {Op::trunc, Opcode::rndz},
    {Op::round_even, Opcode::rnde},
    {Op::sqrt, Opcode::math, {}, MathFunction::sqt},
    {Op::reciprocal, Opcode::math, {}, MathFunction::inv},
    {Op::rsqrt, Opcode::math, {}, MathFunction::rsqt},
    {Op::exp2, Opcode::math, {}, MathFunction::exp},
    {Op::log2, Opcode::math, {}, MathFunction::log},
    {Op::sin, Opcode::math, {}, MathFunction::sin},
    {Op::cos, Opcode::math, {}, MathFunction::cos},
});

View absolute(View view) {
  if (view.is_constant()) return View::immediate(view.bits & ~view.sign(), view.type);
  view.is_negated = false;
  view.is_absolute = true;
  return view;
}

View view_of(Selection& s, const FloatSource& source) {
  const View view = source.is_absolute ? absolute(s[source.value]) : s[source.value];
  return source.is_negated ? view.negated() : view;
}

View select_sum(Selection& s, const Operation& sum, DataType type) {
  if (const auto fused = as_fma(s.function, s.uses, sum)) {
    const auto [a, b, addend] = *fused;
    return s.out.compute(Opcode::mad, type, {view_of(s, addend), view_of(s, a), view_of(s, b)});
  }
  const View b = s[sum.operands[1]];
  return s.out.compute(Opcode::add, type, {s[sum.operands[0]], sum.op == Op::fsub ? b.negated() : b});
}

// Matches min(max(x, 0), 1), which like the saturation modifier turns a NaN into 0.
std::optional<View> select_saturation(Selection& s, const Operation& minimum, DataType type) {
  const Operation* maximum = s.function.producer(minimum.operands[0], Op::fmax);
  const Bits one = from_double(s.function.type(minimum.result()), 1);
  if (maximum == nullptr || !s[maximum->operands[1]].is(0) || !s[minimum.operands[1]].is(one)) return std::nullopt;
  const View result = s.out.compute(Opcode::mov, type, {s[maximum->operands[0]]});
  s.out.last().control.saturates = true;
  return result;
}

View select_from_table(Selection& s, const Operation& operation, DataType type) {
  const auto* form = std::ranges::find(kForms, operation.op, &Form::op);
  if (form == kForms.end()) internal_error("{} should have been lowered", name_of(operation.op));
  const View second = operation.operands.size() == 2 ? s[operation.operands[1]] : View{};
  const View result = s.out.compute(form->opcode, type, {s[operation.operands[0]], second});
  s.out.last().control.condition = form->condition;
  s.out.last().function = static_cast<uint8_t>(form->function);
  return result;
}

}  // namespace

View select_float(Selection& s, const Operation& operation) {
  const DataType type = data_type(s.function.type(operation.result()));
  const Value first = operation.operands[0];
  switch (operation.op) {
    case Op::fadd:
    case Op::fsub: return select_sum(s, operation, type);
    case Op::fma:
      return s.out.compute(Opcode::mad, type, {s[operation.operands[2]], s[first], s[operation.operands[1]]});
    case Op::fneg: return s[first].negated();
    case Op::fabs: return absolute(s[first]);
    case Op::u_to_f: return s.out.compute(Opcode::mov, type, {unsigned_source(s, first)});
    case Op::s_to_f: return s.out.compute(Opcode::mov, type, {signed_source(s, first)});
    case Op::f_to_s: return s.out.compute(Opcode::mov, DataType::d, {s[first]});
    case Op::f_to_u:
    case Op::fconvert: return s.out.compute(Opcode::mov, type, {s[first]});
    case Op::fmin:
      if (const std::optional<View> saturated = select_saturation(s, operation, type)) return *saturated;
      [[fallthrough]];
    default: return select_from_table(s, operation, type);
  }
}

}  // namespace lanewise::xe
