// Before: booleans may be held as numbers, such as 0 and -1 or 0.0 and 1.0, and be tested again.
// After: an operation on a select between two constants, which this file calls a choice, has become a choice on the
// same condition, or that condition itself.

#include <algorithm>

#include "ir/evaluate.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "spirv/write/passes.h"
#include "support/bits.h"

namespace lanewise::to_spirv {
namespace {

// Describes a value that a condition selects from two constants.
struct Choice {
  Value condition;
  Bits yes;
  Bits no;
};

std::optional<Choice> as_choice(const Function& function, Value value) {
  const Instruction* chosen = function.producer(value, Op::select);
  if (chosen == nullptr) return std::nullopt;
  const std::optional<Bits> yes = function.constant(chosen->operands[1]);
  const std::optional<Bits> no = function.constant(chosen->operands[2]);
  return yes && no ? std::optional(Choice{chosen->operands[0], *yes, *no}) : std::nullopt;
}

Value make_choice(Expr condition, Type type, Bits yes, Bits no) {
  Builder& out = condition.builder();
  if (yes == no) return out.constant(type, yes);
  if (type == Type::i1) return yes != 0 ? condition : ~condition;
  return condition.apply(Op::select, out.constant(type, yes), out.constant(type, no));
}

// Folds an operation whose operands are all constants, or choices on one condition.
std::optional<Value> fold_through(Builder& out, Op op, Type result, std::span<const Value> operands) {
  std::optional<Value> condition;
  std::array<Bits, 3> yes{};
  std::array<Bits, 3> no{};
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<Bits> constant = out.function().constant(operands[i]);
    const std::optional<Choice> choice = as_choice(out.function(), operands[i]);
    if (!constant && (!choice || condition.value_or(choice->condition) != choice->condition)) return std::nullopt;
    if (choice) condition = choice->condition;
    yes[i] = choice ? choice->yes : constant.value_or(0);
    no[i] = choice ? choice->no : constant.value_or(0);
  }
  if (!condition) return std::nullopt;
  const Type type = out.type(operands[0]);
  return make_choice({out, *condition}, result, evaluate(op, result, type, yes), evaluate(op, result, type, no));
}

// If the value is a choice between `on` and 0, returns the boolean that says when it is `on`.
std::optional<Expr> boolean_of(Builder& out, Value value, Bits on) {
  const std::optional<Choice> choice = as_choice(out.function(), value);
  if (!choice || std::min(choice->yes, choice->no) != 0 || std::max(choice->yes, choice->no) != on) return std::nullopt;
  const Expr condition(out, choice->condition);
  return choice->yes == on ? condition : ~condition;
}

std::optional<Value> fold_logic(Builder& out, Op op, Type type, std::span<const Value> operands) {
  const Bits ones = low_bits(bit_width(type));
  const std::optional<Choice> first = as_choice(out.function(), operands[0]);
  const Bits on = first ? std::max(first->yes, first->no) : ones;
  const std::optional<Expr> a = boolean_of(out, operands[0], on);
  const std::optional<Expr> b = boolean_of(out, operands[1], on);
  if (a && b) return make_choice(a->apply(op, *b), type, on, 0);
  for (size_t i = 0; i < 2 && op == Op::iand; ++i) {
    if (const std::optional<Expr> mask = boolean_of(out, operands[i], ones))
      return select(*mask, Expr(out, operands[1 - i]), 0);
  }
  return std::nullopt;
}

// A select between masks of all ones or zero, such as `c ? mask : 0`, is itself such a mask.
std::optional<Value> fold_select(Builder& out, Type type, std::span<const Value> operands) {
  const Bits ones = low_bits(bit_width(type));
  const auto boolean = [&](Value value) -> std::optional<Expr> {
    const std::optional<Bits> constant = out.function().constant(value);
    return constant == 0 || constant == ones ? Expr(out, out.boolean(constant != 0)) : boolean_of(out, value, ones);
  };
  const std::optional<Expr> yes = boolean(operands[1]);
  const std::optional<Expr> no = boolean(operands[2]);
  if (!yes || !no) return std::nullopt;
  const Expr condition(out, operands[0]);
  const std::optional<Bits> known_yes = out.function().constant(*yes);
  const std::optional<Bits> known_no = out.function().constant(*no);
  if (known_yes && known_no) return std::nullopt;
  if (known_yes == 0) return make_choice(~condition & *no, type, ones, 0);
  return make_choice(known_no == 1 ? ~condition | *yes : select(condition, *yes, *no), type, ones, 0);
}

}  // namespace

void fold_choices(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    function =
        replace_values(function, [&](Builder& out, const Instruction& it, auto operands) -> std::optional<Value> {
          const Type type = function.type(it.result());
          if (!has(it.op, Property::arithmetic) || type == Type::ptr) return std::nullopt;
          if (it.op == Op::select) return is_integer(type) ? fold_select(out, type, operands) : std::nullopt;
          if (const std::optional<Value> folded = fold_through(out, it.op, type, operands)) return folded;
          const bool is_logical = it.op == Op::iand || it.op == Op::ior || it.op == Op::ixor;
          return is_logical && is_integer(type) ? fold_logic(out, it.op, type, operands) : std::nullopt;
        });
  }
}

}  // namespace lanewise::to_spirv
