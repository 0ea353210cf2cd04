// Before: floats may travel as i32 through selects and constructs, as they do in code from untyped registers.
// After: where more bit casts would vanish than appear, they travel as f32. `fold` then removes the casts.

#include "analysis/joins.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/partition.h"

namespace lanewise {
namespace {

// Groups i32 values into webs, and decides which webs become f32. A web is a set of values that selects and jumps pass
// into each other unchanged. It becomes f32 if more bit casts than other operations produce or use its values. A value
// that integer arithmetic reads joins no web. Otherwise a select among many registers would put counters in the same
// web as floats.
class Webs {
 public:
  explicit Webs(const Function& function)
      : function_(function), sets_(function.value_count()), votes_(function), is_integer_(function.value_count()) {
    for (const Instruction& it : function) {
      if (!has(it.op, Property::arithmetic) || it.op == Op::select || it.op == Op::bitcast) continue;
      for (const Value operand : it.operands) is_integer_[index_of(operand)] = true;
    }
    for (const Instruction& instruction : function)
      for_each_passage(instruction, [&](Value from, Value to) {
        if (is_carrier(from)) sets_.unite(index_of(to), index_of(from));
      });
    for (const Instruction& instruction : function) vote(instruction);
  }

  bool becomes_float(Value value) { return is_carrier(value) && votes_[root(value)] > 0; }

 private:
  bool is_carrier(Value value) const {
    const Position definition = function_.info(value).definition;
    if (function_.type(value) != Type::i32 || is_integer_[index_of(value)]) return false;
    if (definition == kNowhere || definition == 0) return false;
    return function_[definition].op == Op::select || has(function_[definition].op, Property::construct);
  }

  // Calls `action(from, to)` for each operand that the instruction passes unchanged to a member of a web (see the
  // class's comment). Returns whether the instruction passes values on at all, as a select, a loop or a jump can.
  bool for_each_passage(const Instruction& it, const std::invocable<Value, Value> auto& action) const {
    const auto pass = [&](std::span<const Value> from, const auto& to) {
      for (size_t i = 0; i < from.size(); ++i) {
        if (is_carrier(to[i])) action(from[i], to[i]);
      }
      return true;
    };
    if (it.op == Op::select) return pass(it.operands.subspan(1), std::array{it.result(), it.result()});
    const ValueRange receivers = receivers_of(function_, it);
    return !receivers.empty() && pass(it.operands, receivers);
  }

  void vote(const Instruction& instruction) {
    const bool passes = for_each_passage(instruction, [&](Value from, Value to) {
      if (!is_carrier(from) && !function_.constant(from))
        votes_[root(to)] += function_.producer(from, Op::bitcast) != nullptr ? 1 : -1;
    });
    for (const Value operand : instruction.operands) {
      if (!passes && is_carrier(operand)) votes_[root(operand)] += instruction.op == Op::bitcast ? 1 : -1;
    }
  }

  Value root(Value value) { return Value{sets_[index_of(value)]}; }

  const Function& function_;
  Partition sets_;
  ValueMap<int32_t> votes_;
  std::vector<bool> is_integer_;
};

class Retyper final : public Expander {
 public:
  explicit Retyper(const Function& source) : Expander(source), webs_(source) {}

 protected:
  std::vector<Type> part_types(Value receiver) override { return {type_of(receiver)}; }
  std::vector<Value> parts_of(Value incoming, Value receiver) override {
    return {out().convert(Op::bitcast, map(incoming), type_of(receiver))};
  }
  void bind_parts(Value receiver, ValueRange parts) override { bind_cast(receiver, parts[0]); }

  void visit_operation(const Instruction& it) override {
    if (it.op != Op::select) {
      copy(it);
      return;
    }
    const Value yes = parts_of(it.operands[1], it.result())[0];
    const Value no = parts_of(it.operands[2], it.result())[0];
    bind_cast(it.result(), out().emit(Op::select, {map(it.operands[0]), yes, no}));
  }

 private:
  Type type_of(Value value) { return webs_.becomes_float(value) ? Type::f32 : source().type(value); }

  // Binds `old_value` to `new_value`, cast back to the old type. This does nothing after a construct that no lane
  // leaves, because no instruction may be added there.
  void bind_cast(Value old_value, Value new_value) {
    if (out().is_reachable()) bind(old_value, out().convert(Op::bitcast, new_value, source().type(old_value)));
  }

  Webs webs_;
};

}  // namespace

void infer_floats(Module& module, const Target& /*target*/) { rewrite_functions<Retyper>(module); }

}  // namespace lanewise
