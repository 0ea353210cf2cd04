// Translates derivatives and the instructions on helper invocations.

#include "spirv/read/translator.h"

namespace lanewise::spirv {
namespace {

Expr derive(Expr value, Derivative kind) {
  return value.with(value.builder().emit(Op::derivative, {value}, {.index = static_cast<uint32_t>(kind)}));
}

Handler derivative(spv::Op op, Derivative kind) {
  return {op, [kind](Translator& t, const Words& words) {
            define_componentwise(t, words, 2, [&](const Components& c) { return derive(c[0], kind); });
          }};
}

Handler width(spv::Op op, Derivative x, Derivative y) {
  return {op, [x, y](Translator& t, const Words& words) {
            define_componentwise(t, words, 2,
                                 [&](const Components& c) { return abs(derive(c[0], x)) + abs(derive(c[0], y)); });
          }};
}

}  // namespace

std::vector<Handler> fragment_handlers() {
  using enum spv::Op;
  using enum Derivative;
  return {
      derivative(OpDPdx, x),
      derivative(OpDPdy, y),
      derivative(OpDPdxFine, fine_x),
      derivative(OpDPdyFine, fine_y),
      derivative(OpDPdxCoarse, coarse_x),
      derivative(OpDPdyCoarse, coarse_y),
      width(OpFwidth, x, y),
      width(OpFwidthFine, fine_x, fine_y),
      width(OpFwidthCoarse, coarse_x, coarse_y),
      {OpDemoteToHelperInvocation, [](Translator& t, const Words&) { t.out.append(Op::demote, {}, {}); }},
      {OpIsHelperInvocationEXT, [](Translator& t, const Words& words) { t.define(words, t.query(Op::is_helper)); }},
  };
}

}  // namespace lanewise::spirv
