#include "spirv/read/extended/extended.h"

#include "maths/floats.h"
#include "maths/geometry.h"
#include "spirv/read/hints/hints.h"

namespace lanewise::spirv {

using C = const Components&;

void translate_print(Translator& translator, const Words& words, size_t first, Message message) {
  const std::vector<Value> operands = values_of(translator.operands(words.from(first)));
  std::vector<Message>& messages = translator.context.shader.module.interface.messages;
  translator.out.append(Op::print, operands, {}, {.index = static_cast<uint32_t>(messages.size())});
  message.operands = translator.out.function().types(operands);
  messages.push_back(std::move(message));
}

Translation each(Formula formula) {
  return [formula = std::move(formula)](Translator& translator, const Words& words) {
    define_componentwise(translator, words, kFirst, formula);
  };
}

Translation each(Op op) { return each(operation(op)); }

Translation each(Expr (*function)(Expr)) {
  return each([function](C c) { return function(c[0]); });
}

Translation each(Expr (*function)(Expr, Expr)) {
  return each([function](C c) { return function(c[0], c[1]); });
}

Translation each(Expr (*function)(Expr, Expr, Expr)) {
  return each([function](C c) { return function(c[0], c[1], c[2]); });
}

Translation in_single(Formula formula) {
  return each([formula = std::move(formula)](C c) {
    if (c.result != Type::f32 && c.result != Type::f16) fail("it is defined on 16- and 32-bit floats only");
    Components wide = c;
    for (Expr& operand : wide.operands) operand = operand.convert(Op::fconvert, Type::f32);
    return formula(wide).convert(Op::fconvert, c.result);
  });
}

Translation in_single(Expr (*function)(Expr)) {
  return in_single([function](C c) { return function(c[0]); });
}

Translation clamping(Op max, Op min) {
  return each([=](C c) { return c[0].apply(max, c[1]).apply(min, c[2]); });
}

Translation mixing(Expr (*formula)(Expr, Expr, Expr)) {
  return [formula](Translator& translator, const Words& words) {
    define_componentwise(translator, words, kFirst, [&](C c) {
      // A weight of 0 discards a value, unless that is a NaN or an infinity, which still spoils the result.
      const auto unless_weight_is = [&](Expr value, double weight) {
        if (!translator.context.wants_hints()) return value;
        const Expr is_finite = abs(value) < kInfinity;
        return marked(value, Mark::weightless, equal(c[2], weight) & is_finite);
      };
      const Expr first = unless_weight_is(c[0], 1);
      return formula(first, unless_weight_is(c[1], 0), c[2]);
    });
  };
}

Translation whole(std::function<Leaves(V)> function) {
  return [function = std::move(function)](Translator& translator, const Words& words) {
    translator.define(words, function({translator, words}));
  };
}

Translation measuring(Expr (*measure)(const Leaves&)) {
  return whole([measure](V v) { return Leaves{measure(v[0])}; });
}

Translation measuring_distance(Expr (*measure)(const Leaves&)) {
  return whole([measure](V v) { return Leaves{measure(maths::difference(v[0], v[1]))}; });
}

}  // namespace lanewise::spirv
