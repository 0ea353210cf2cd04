// Before: regions are simplified, so a counted loop tests its counter in an `if` that is directly in its body.
// After: past that test, a counter with a constant start, step and limit is used through a minimum that changes
// nothing:
//
//   if (k < 16) {} else break;  use(k)  ->  if (k < 16) {} else break;  use(umin(k, 15))
//
// The analysis of ranges knows nothing of control flow, but it can now see that `tile[k]` is in bounds. Without its
// checks, such a loop is several times quicker, and is small enough to be unrolled as it is in a plain run.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "tools/sanitizer/instrument.h"

namespace lanewise::sanitizer {
namespace {

// With a start, a step and a limit below this, a counter is never negative.
constexpr Bits kLargestNumber = 1 << 30;

class CounterLimiter final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void visit(const Instruction& it) override {
    copy(it);
    const Instruction* test = out().is_reachable() ? test_of_counter(it) : nullptr;
    if (test == nullptr) return;
    const Bits limit = source().constant(test->operands[1]).value_or(0);
    const Bits largest = test->op == Op::ule || test->op == Op::sle ? limit : limit - 1;
    const Expr counter(out(), map(test->operands[0]));
    bind(test->operands[0], counter.apply(Op::umin, counter.bits(largest)));
  }

 private:
  bool is_small(Value value) const { return source().constant(value).value_or(kLargestNumber) < kLargestNumber; }

  bool is_counter(Value value, const Instruction& loop) const {
    const ValueInfo& about = source().info(value);
    const Instruction& repeat = source().terminator(loop.body());
    if (about.kind != ValueInfo::Kind::parameter || about.definition != loop.position || repeat.op != Op::continue_ ||
        bit_width(about.type) < 32)
      return false;
    const size_t index = loop.parameters.position_of(value);
    const Instruction* step = source().producer(repeat.operands[index], Op::iadd);
    return is_small(loop.operands[index]) && step != nullptr && step->operands[0] == value &&
           is_small(step->operands[1]);
  }

  // If the instruction leaves its loop unless a counter is below a limit, returns that comparison.
  const Instruction* test_of_counter(const Instruction& it) const {
    const Instruction& loop = source()[it.parent];
    if (it.op != Op::if_ || loop.op != Op::loop) return nullptr;
    const auto falls_out_of_else = [&](const Instruction* jump) { return it.else_body().contains(jump->position); };
    if (std::ranges::any_of(source().breaks_to(it), falls_out_of_else)) return nullptr;
    for (const Op op : {Op::ult, Op::slt, Op::ule, Op::sle}) {
      const Instruction* test = source().producer(it.operands[0], op);
      if (test != nullptr && is_small(test->operands[1]) && is_counter(test->operands[0], loop)) return test;
    }
    return nullptr;
  }
};

}  // namespace

void limit_counters(Module& module) { module.functions.back() = CounterLimiter(module.entry()).run(); }

}  // namespace lanewise::sanitizer
