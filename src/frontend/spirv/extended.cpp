#include "frontend/spirv/extended.h"

namespace lanewise::spirv {

using C = const Components&;

Handle each(Formula formula) {
  return [formula = std::move(formula)](Translator& translator, const Words& words) {
    define_componentwise(translator, words, kFirst, formula);
  };
}

Handle each(Op op) { return each(operation(op)); }

Handle in_single(Formula formula) {
  return each([formula = std::move(formula)](C c) {
    if (c.result != Type::f32 && c.result != Type::f16) fail("it is defined on 16- and 32-bit floats only");
    Components wide = c;
    for (Expr& operand : wide.operands) operand = operand.convert(Op::fconvert, Type::f32);
    return formula(wide).convert(Op::fconvert, c.result);
  });
}

Handle in_single(Expr (*function)(Expr)) {
  return in_single([function](C c) { return function(c[0]); });
}

Handle clamping(Op max, Op min) {
  return each([=](C c) { return c[0].apply(max, c[1]).apply(min, c[2]); });
}

Expr smooth_step(C c) {
  const Expr t = clamp((c[2] - c[0]) / (c[1] - c[0]), 0, 1);
  return t * t * (3 - (2 * t));
}

Expr sign_of(C c) { return select(0 < abs(c[0]), copy_sign(c[0].number(1), c[0]), c[0]); }

Expr step(C c) { return select(c[1] < c[0], 0, c[0].number(1)); }

Handle whole(std::function<Leaves(V)> function) {
  return [function = std::move(function)](Translator& translator, const Words& words) {
    translator.define(words, function({translator, words}));
  };
}

Leaves convert_all(Leaves leaves, Type type) {
  for (Expr& leaf : leaves) leaf = leaf.convert(Op::fconvert, type);
  return leaves;
}

Leaves length(const Leaves& v) {
  if (v.size() == 1) return {abs(v[0])};
  // The squares of small halves are subnormal, and keep only a few bits.
  if (!v.empty() && v[0].type() == Type::f16) return convert_all(length(convert_all(v, Type::f32)), Type::f16);
  return {sqrt(dot(v, v))};
}

Leaves cross(V v) {
  if (v.size() != 3 && v.size() != 4) fail("its operands do not have 3 components");
  return v.build([&](size_t i) {
    const size_t j = (i + 1) % 3;
    const size_t k = (i + 2) % 3;
    return i == 3 ? v[0][i].number(0) : (v[0][j] * v[1][k]) - (v[1][j] * v[0][k]);
  });
}

}  // namespace lanewise::spirv
