#include "analysis/patterns.h"

#include <algorithm>

namespace lanewise {
namespace {

const Instruction* fusable_product(const Function& function, const Uses& uses, const FloatSource& term) {
  const Instruction* product = function.producer(term.value, Op::fmul);
  if (product == nullptr || product->attributes.exact || term.is_absolute) return nullptr;
  const auto fuses = [&](Position position) {
    const Instruction& user = function[position];
    const bool adds = user.op == Op::fadd || user.op == Op::fsub || user.op == Op::fneg;
    return adds && !user.attributes.exact && user.parent == product->parent;
  };
  return std::ranges::all_of(uses.of(term.value), fuses) ? product : nullptr;
}

}  // namespace

FloatSource float_source(const Function& function, Value value) {
  FloatSource source{value};
  for (;;) {
    const Instruction* negation = function.producer(source.value, Op::fneg);
    const Instruction* from = negation != nullptr ? negation : function.producer(source.value, Op::fabs);
    if (from == nullptr) return source;
    if (negation != nullptr && !source.is_absolute) source.is_negated = !source.is_negated;
    source.is_absolute |= negation == nullptr;
    source.value = from->operands[0];
  }
}

std::optional<std::array<FloatSource, 3>> as_fma(const Function& function, const Uses& uses, const Instruction& sum) {
  if (sum.attributes.exact) return std::nullopt;
  const FloatSource a = float_source(function, sum.operands[0]);
  const FloatSource given = float_source(function, sum.operands[1]);
  const FloatSource b = sum.op == Op::fsub ? given.negated() : given;
  for (const auto& [term, addend] : {std::pair(b, a), std::pair(a, b)}) {
    const Instruction* product = fusable_product(function, uses, term);
    if (product == nullptr) continue;
    const FloatSource factor = float_source(function, product->operands[0]);
    return std::array{term.is_negated ? factor.negated() : factor, float_source(function, product->operands[1]),
                      addend};
  }
  return std::nullopt;
}

}  // namespace lanewise
