// Defines what each ALU instruction computes.
#pragma once

#include "frontend/latte/resources.h"

namespace lanewise::latte {

// Holds the source operands of one ALU instruction, after any negation or absolute value has been applied.
struct Sources {
  Exprs bits;
  Expr zero;  // the f32 constant 0
  bool has_plain_products;

  Expr real(size_t index) const { return bits[index].as(Type::f32); }
  Expr integer(size_t index) const { return bits[index].as(Type::i32); }
};

// Holds the value that an ALU operation computes, and any effect that it has besides writing that value.
struct Outcome {
  enum class Effect : uint8_t { none, tests, kills, sets_address };

  Expr value;
  Effect effect = Effect::none;
  std::optional<Expr> boolean;  // the condition of a test or a kill

  Outcome(Expr result) : value(result) {}  // NOLINT(google-explicit-constructor): most have only a value
  Outcome(Expr result, Effect with, std::optional<Expr> condition = {})
      : value(result), effect(with), boolean(condition) {}
};

// Emits the IR for an ALU instruction that takes one slot. Fails for the instructions on doubles.
Outcome compute(Opcode opcode, const Sources& sources);
// Emits the IR for an instruction that takes four slots together, such as DOT4, and returns a result for each slot.
Exprs reduce(Opcode opcode, std::span<const Sources> slots);

}  // namespace lanewise::latte
