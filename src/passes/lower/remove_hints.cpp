// Before: the module may have been read for the sanitizer.
// After: no `lifetime_start`, `unwritten`, `mark` or `hint` remains, so any back end can take the module.

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

class HintRemover final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void visit(const Instruction& it) override {
    if (it.op == Op::mark) {
      bind(it.result(), map(it.operands[0]));
    } else if (it.op == Op::lifetime_start || it.op == Op::unwritten || it.op == Op::hint) {
      for (const Value result : it.results) bind(result, out().constant(source().type(result), 0));
    } else {
      copy(it);
    }
  }
};

}  // namespace

void remove_hints(Module& module, const Target& /*target*/) { rewrite_functions<HintRemover>(module); }

}  // namespace lanewise
