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

struct Byte {
  PackedBytes of;
  Bits index = 0;
};

// Treats `value` as `word >> 8 * index`, and finds the word and the index.
Byte low_byte_of(const Function& function, Value value, bool is_signed) {
  const Instruction* shift = function.producer(value, Op::lshr);
  const std::optional<Bits> count = shift != nullptr ? function.constant(shift->operands[1]) : std::nullopt;
  if (!count || *count % 8 != 0 || *count >= 32) return {{value, is_signed}, 0};
  return {{shift->operands[0], is_signed}, *count / 8};
}

std::optional<Byte> as_byte(const Function& function, Value value) {
  if (const Instruction* extension = function.producer(value, Op::sext)) {
    const Instruction* cut = function.producer(extension->operands[0], Op::itrunc);
    if (cut == nullptr || function.type(cut->result()) != Type::i8) return std::nullopt;
    return low_byte_of(function, cut->operands[0], true);
  }
  if (const Instruction* mask = function.producer(value, Op::iand);
      mask != nullptr && function.constant(mask->operands[1]) == 0xff)
    return low_byte_of(function, mask->operands[0], false);
  const Byte top = low_byte_of(function, value, false);
  return top.index == 3 ? std::optional(top) : std::nullopt;
}

// Checks that `product` multiplies byte `index` of two words. The first match sets `words`, and later ones must agree.
bool match(const Function& function, Value product, Bits index, std::optional<std::array<PackedBytes, 2>>& words) {
  const Instruction* multiply = function.producer(product, Op::imul);
  if (multiply == nullptr) return false;
  const std::optional<Byte> a = as_byte(function, multiply->operands[0]);
  const std::optional<Byte> b = as_byte(function, multiply->operands[1]);
  if (!a || !b || a->index != index || b->index != index) return false;
  if (!words) words = {a->of, b->of};
  return *words == std::array{a->of, b->of};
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

std::optional<std::array<PackedBytes, 2>> as_dot_product(const Function& function, Value sum) {
  std::optional<std::array<PackedBytes, 2>> words;
  for (Bits index = 3; index > 0; --index) {
    const Instruction* partial = function.producer(sum, Op::iadd);
    if (partial == nullptr || !match(function, partial->operands[1], index, words)) return std::nullopt;
    sum = partial->operands[0];
  }
  return match(function, sum, 0, words) ? words : std::nullopt;
}

}  // namespace lanewise
