// Before: the entry point may call other functions.
// After: it is the only function. Each call site has its own copy of the callee's local variables.

#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {
namespace {

class Inliner final : public Rewriter {
 public:
  explicit Inliner(Module& module) : Rewriter(module.entry()), module_(module), is_callee_(false) {}
  Inliner(Module& module, const Function& callee, Builder& out) : Rewriter(callee, out), module_(module) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op != Op::call) {
      copy(instruction);
      return;
    }
    const Function& callee = module_.functions[instruction.attributes.index];
    const Instruction& root = callee.root();
    Inliner body(module_, callee, out());
    body.bind_all(root.parameters, map_all(instruction.operands));
    body.splice(root, root.body());
    bind_all(instruction.results, body.map_all(root.results));
  }

  Value map_variable(uint32_t variable) override {
    const bool needs_copy = is_callee_ && module_.variables[variable].is_local;
    return out().address(needs_copy ? module_.add_variable(module_.variables[variable]) : variable);
  }

 private:
  Module& module_;
  bool is_callee_ = true;
};

// A few functions that each call the next twice would take long to fail in the builder.
void refuse_if_too_large(const Module& module) {
  struct Inlined {
    uint64_t size = 0;
    uint32_t depth = 1;
  };
  std::vector<Inlined> inlined;
  for (const Function& function : module.functions) {
    Inlined total{.size = function.size()};
    for (const Instruction& instruction : function) {
      if (instruction.op != Op::call) continue;
      const Inlined& callee = inlined[instruction.attributes.index];
      total.size += callee.size;
      total.depth = std::max(total.depth, callee.depth + 1);
    }
    if (total.depth > kMaxCallDepth) fail("calls nest deeper than the limit of {}", kMaxCallDepth);
    if (total.size > kMaxInstructions) {
      fail("function '{}' and its callees exceed the limit of {} instructions", function.name(), kMaxInstructions);
    }
    inlined.push_back(total);
  }
}

}  // namespace

void inline_calls(Module& module, const Target& /*target*/) {
  if (module.functions.size() == 1) return;
  refuse_if_too_large(module);
  Function whole = Inliner(module).run();
  module.functions.clear();
  module.functions.push_back(std::move(whole));
}

}  // namespace lanewise
