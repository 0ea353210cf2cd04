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

Handle measuring(Expr (*measure)(const Leaves&)) {
  return whole([measure](V v) { return Leaves{measure(v[0])}; });
}

Handle measuring_distance(Expr (*measure)(const Leaves&)) {
  return whole([measure](V v) { return Leaves{measure(v.build([&](size_t i) { return v[0][i] - v[1][i]; }))}; });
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
