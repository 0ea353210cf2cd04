// Before: anything.
// After: a short `if` that has only cheap arithmetic is replaced by straight-line code and selects.

#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

constexpr uint32_t kLongestConverted = 16;

class IfConverter final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op != Op::if_ || !is_convertible(instruction)) {
      copy(instruction);
      return;
    }
    const std::vector<Value> yes = flatten(instruction.body());
    const std::vector<Value> no = flatten(instruction.else_body());
    out().set_location(instruction.location);
    for (size_t i = 0; i < yes.size(); ++i) {
      bind(instruction.results[i], out().emit(Op::select, {map(instruction.operands[0]), yes[i], no[i]}));
    }
  }

 private:
  bool is_convertible(const Instruction& branch) const {
    const auto is_cheap = [](const Instruction& inner) {
      if (inner.op == Op::break_) return inner.target == inner.parent;
      return inner.op == Op::if_ || (inner.is_speculatable() && !has(inner.op, Property::costly));
    };
    return branch.contents().size() <= kLongestConverted &&
           std::ranges::all_of(source().all_in(branch.contents()), is_cheap);
  }

  std::vector<Value> flatten(Region arm) {
    visit_region({arm.begin, arm.end - 1});
    return map_all(source().terminator(arm).operands);
  }
};

}  // namespace

void convert_ifs(Module& module, const Target& /*target*/) { rewrite_functions<IfConverter>(module); }

}  // namespace lanewise
