// Before: pointers are split and bounds are checked. The base of a kernel's access may be advanced by a 64-bit
// distance.
// After: if the base is advanced from the start of a variable or buffer, that start is the base, and the distance is
// part of the 32-bit offset. No object is larger than 2 GiB, so the high word is 0 in every access that is within
// bounds.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Finds the pointers that are the start of a variable or buffer, whichever way control flow goes.
class ObjectStarts {
 public:
  explicit ObjectStarts(const Function& function) : function_(function), may_be_inside_(function, false) {
    for (const Value parameter : function.root().parameters) may_be_inside_[parameter] = true;
    do {
      has_changed_ = false;
      for (const Instruction& instruction : function.all_in(function.root().contents())) visit(instruction);
    } while (has_changed_);
  }

  bool contains(Value pointer) const {
    return function_.type(pointer) == Type::ptr && !may_be_inside_[pointer] && !function_.constant(pointer);
  }

 private:
  void exclude(Value value) {
    has_changed_ |= function_.type(value) == Type::ptr && !may_be_inside_[value];
    may_be_inside_[value] = true;
  }

  void pass(std::span<const Value> incoming, ValueRange receivers) {
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (!contains(incoming[i])) exclude(receivers[i]);
    }
  }

  void visit(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::buffer:
      case Op::block:
      case Op::if_: break;
      case Op::loop: pass(instruction.operands, instruction.parameters); break;
      case Op::continue_: pass(instruction.operands, function_[instruction.parent].parameters); break;
      case Op::break_: pass(instruction.operands, function_[instruction.target].results); break;
      case Op::select:
        for (const size_t arm : {1, 2}) pass(instruction.operands.subspan(arm), instruction.results);
        break;
      default:
        for (const Value result : instruction.results) exclude(result);
    }
  }

  const Function& function_;
  ValueMap<bool> may_be_inside_;
  bool has_changed_ = false;
};

const Instruction* advance_of_base(const Function& function, const Instruction& instruction) {
  return has(instruction.op, Property::access) ? function.producer(instruction.base(), Op::advance) : nullptr;
}

class OffsetNarrower final : public Rewriter {
 public:
  explicit OffsetNarrower(const Function& source) : Rewriter(source), starts_(source) {}

 protected:
  void visit(const Instruction& instruction) override {
    const Instruction* advance = advance_of_base(source(), instruction);
    if (advance == nullptr || !starts_.contains(advance->operands[0])) {
      copy(instruction);
      return;
    }
    std::vector<Value> operands = map_all(instruction.operands);
    const Expr distance = Expr(out(), map(advance->operands[1])).resize_unsigned(Type::i32);
    operands[0] = map(advance->operands[0]);
    operands[1] = source().constant(instruction.offset()) == 0 ? distance : distance + distance.with(operands[1]);
    bind_all(instruction.results,
             out().append(instruction.op, operands, source().types(instruction.results), instruction.attributes));
  }

 private:
  ObjectStarts starts_;
};

}  // namespace

void narrow_offsets(Module& module, const Target& target) {
  const auto is_advanced = [&](const Instruction& it) { return advance_of_base(module.entry(), it) != nullptr; };
  if (std::ranges::none_of(module.entry(), is_advanced)) return;
  module.functions.back() = OffsetNarrower(module.entry()).run();
  narrow_integers(module, target);
  // A private variable counts as escaping for as long as a dead `advance` names it.
  remove_dead_code(module, target);
}

}  // namespace lanewise
