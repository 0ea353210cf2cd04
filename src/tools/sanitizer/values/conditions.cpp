#include "tools/sanitizer/values/conditions.h"

#include <algorithm>

namespace lanewise::sanitizer {

Conditions::Conditions(const Function& function, const Interface& interface)
    : function_(function), signs_(function, Sign::unknown), may_hold_(function, true) {
  const Ranges ranges(function, interface);
  for (const Value value : ValueRange(0, function.value_count())) {
    may_hold_[value] = ranges[value].max != 0;
    const std::optional<Bits> bits = function.constant(value);
    if (!bits || !is_float(function.type(value))) continue;
    const double number = to_double(function.type(value), *bits);
    if (number >= 0) signs_[value] = number > 0 ? Sign::positive : Sign::not_negative;
  }
  for (const Instruction& it : function) {
    if (!has(it.op, Property::arithmetic) && it.op != Op::mark) continue;
    if (is_float(function.type(it.result()))) signs_[it.result()] = sign_of(it);
    if (function.type(it.result()) == Type::i1 && !may_be_true(it)) may_hold_[it.result()] = false;
  }
}

// A product of positive numbers may underflow to 0.
Conditions::Sign Conditions::sign_of_product(Value a, Value b) const {
  return a == b || std::min(signs_[a], signs_[b]) != Sign::unknown ? Sign::not_negative : Sign::unknown;
}

Conditions::Sign Conditions::sign_of(const Instruction& it) const {
  const auto of = [&](size_t operand) { return signs_[it.operands[operand]]; };
  const auto of_sum = [](Sign a, Sign b) { return std::min(a, b) != Sign::unknown ? std::max(a, b) : Sign::unknown; };
  // fmax ignores a NaN, so only a constant is sure to bound its result.
  const auto of_bound = [&](size_t operand) {
    return function_.constant(it.operands[operand]) ? of(operand) : Sign::unknown;
  };
  switch (it.op) {
    case Op::fabs:
    case Op::sqrt:
    case Op::exp2:
    case Op::u_to_f: return Sign::not_negative;
    case Op::fmul: return sign_of_product(it.operands[0], it.operands[1]);
    case Op::fadd: return of_sum(of(0), of(1));
    case Op::fma: return of_sum(sign_of_product(it.operands[0], it.operands[1]), of(2));
    case Op::fmax: return std::max({std::min(of(0), of(1)), of_bound(0), of_bound(1)});
    case Op::fmin: return std::min(of(0), of(1));
    case Op::select: return std::min(of(1), of(2));
    case Op::mark: return of(0);
    default: return Sign::unknown;
  }
}

bool Conditions::may_be_true(const Instruction& test) const {
  const auto compares_with_zero = [&](Sign least) {
    return signs_[test.operands[0]] >= least && function_.constant(test.operands[1]) == 0;
  };
  switch (test.op) {
    case Op::iand: return may_hold(test.operands[0]) && may_hold(test.operands[1]);
    case Op::ior: return may_hold(test.operands[0]) || may_hold(test.operands[1]);
    case Op::flt: return !compares_with_zero(Sign::not_negative);
    case Op::fle:
    case Op::feq: return !compares_with_zero(Sign::positive);
    default: return true;
  }
}

}  // namespace lanewise::sanitizer
