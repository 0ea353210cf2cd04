// Before: indices may be computed in 64 bits, as they are with OpenCL's size_t.
// After: where only the low word of a value is needed, or the ranges show that its high word is 0, 32-bit arithmetic
// computes it. The 64-bit arithmetic stays, and is often dead.

#include <algorithm>

#include "analysis/joins.h"
#include "analysis/ranges.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Each pair holds a 64-bit operation, and the 32-bit one that gives the same result if all operands are below 2^32.
constexpr auto kOnSmallOperands = std::to_array<std::pair<Op, Op>>({
    {Op::udiv, Op::udiv},
    {Op::sdiv, Op::udiv},
    {Op::urem, Op::urem},
    {Op::srem, Op::urem},
    {Op::umin, Op::umin},
    {Op::smin, Op::umin},
    {Op::umax, Op::umax},
    {Op::smax, Op::umax},
    {Op::lshr, Op::lshr},
    {Op::ashr, Op::lshr},
    {Op::ieq, Op::ieq},
    {Op::ine, Op::ine},
    {Op::ult, Op::ult},
    {Op::slt, Op::ult},
    {Op::ule, Op::ule},
    {Op::sle, Op::ule},
    {Op::u_to_f, Op::u_to_f},
    {Op::s_to_f, Op::u_to_f},
});

class Narrower final : public Expander {
 public:
  Narrower(const Function& source, const Interface& interface)
      : Expander(source), ranges_(source, interface), is_wanted_(source, false), low_words_(source) {
    for (const Instruction& instruction : source) {
      if (instruction.op == Op::itrunc || narrow_form(instruction)) want(instruction.operands);
    }
    while (!pending_.empty()) {
      const Value value = pending_.back();
      pending_.pop_back();
      want(sources_of(value));
    }
  }

 protected:
  std::vector<Type> part_types(Value receiver) override {
    return is_wanted_[receiver] ? std::vector{Type::i64, Type::i32} : std::vector{source().type(receiver)};
  }

  std::vector<Value> parts_of(Value incoming, Value receiver) override {
    return is_wanted_[receiver] ? std::vector{map(incoming), low_word(incoming)} : std::vector{map(incoming)};
  }

  void bind_parts(Value receiver, ValueRange parts) override {
    bind(receiver, parts[0]);
    if (is_wanted_[receiver]) low_words_[receiver] = parts[1];
  }

  void visit_operation(const Instruction& instruction) override {
    if (instruction.op == Op::itrunc && is_wide(instruction.operands[0])) {
      bind(instruction.result(),
           out().convert(Op::itrunc, low_word(instruction.operands[0]), source().type(instruction.result())));
    } else if (const std::optional<Op> op = narrow_form(instruction)) {
      const Value result = instruction.result();
      const Value narrow = on_low_words(*op, is_wide(result) ? Type::i32 : source().type(result), instruction);
      bind(result, out().convert(Op::zext, narrow, source().type(result)));
    } else {
      copy(instruction);
      if (is_modular(instruction) && is_wanted_[instruction.result()]) {
        low_words_[instruction.result()] = on_low_words(instruction.op, Type::i32, instruction);
      }
    }
  }

 private:
  bool is_wide(Value value) const { return source().type(value) == Type::i64; }

  bool shifts_within_word(const Instruction& instruction) const {
    const bool shifts = instruction.op == Op::shl || instruction.op == Op::lshr || instruction.op == Op::ashr;
    return !shifts || ranges_[instruction.operands[1]].max < 32;
  }

  // Returns whether the low word of the result depends only on the operands' low words.
  bool is_modular(const Instruction& instruction) const {
    const Op op = instruction.op;
    return has(op, Property::modular) || op == Op::select || (op == Op::shl && shifts_within_word(instruction));
  }

  std::optional<Op> narrow_form(const Instruction& instruction) const {
    const auto* found = std::ranges::find(kOnSmallOperands, instruction.op, &std::pair<Op, Op>::first);
    if (found == kOnSmallOperands.end() || !is_wide(instruction.operands[0])) return std::nullopt;
    const auto is_small = [&](Value operand) { return ranges_[operand].max <= UINT32_MAX; };
    const bool fits = std::ranges::all_of(instruction.operands, is_small) && shifts_within_word(instruction);
    return fits ? std::optional(found->second) : std::nullopt;
  }

  void want(std::span<const Value> values) {
    for (const Value value : values) {
      if (!is_wide(value) || is_wanted_[value]) continue;
      is_wanted_[value] = true;
      pending_.push_back(value);
    }
  }

  std::vector<Value> sources_of(Value value) const {
    const Position position = source().info(value).definition;
    if (position == kNowhere) return {};
    const Instruction& definition = source()[position];
    if (is_modular(definition)) return {definition.operands.begin(), definition.operands.end()};
    return incoming_values(source(), value);
  }

  Value low_word(Value value) {
    if (!is_wide(value)) return map(value);
    if (const std::optional<Value> known = low_words_[value]) return *known;
    for (const Op extend : {Op::zext, Op::sext}) {
      if (const Instruction* widened = out().function().producer(map(value), extend)) {
        return out().convert(extend, widened->operands[0], Type::i32);
      }
    }
    return out().convert(Op::itrunc, map(value), Type::i32);
  }

  Value on_low_words(Op op, Type result, const Instruction& instruction) {
    std::vector<Value> operands;
    for (const Value operand : instruction.operands) operands.push_back(low_word(operand));
    return out().emit(op, result, operands, instruction.attributes);
  }

  Ranges ranges_;
  ValueMap<bool> is_wanted_;
  ValueMap<std::optional<Value>> low_words_;
  std::vector<Value> pending_;
};

}  // namespace

void narrow_integers(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    const auto is_wide = [&](Value value) { return function.type(value) == Type::i64; };
    if (std::ranges::any_of(ValueRange(0, function.value_count()), is_wide))
      function = Narrower(function, module.interface).run();
  }
}

}  // namespace lanewise
