// Before: pointers are split and bounds are checked. The base of a kernel's access may be advanced by a 64-bit
// distance.
// After: if the base is advanced from the start of a variable or buffer, that start is the base, and the distance is
// part of the 32-bit offset. No object is larger than 2 GiB, so the high word is 0 in every access that is within
// bounds.

#include "analysis/objects.h"
#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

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
