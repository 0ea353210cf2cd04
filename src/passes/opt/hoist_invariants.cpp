// Before: anything.
// After: an instruction that gives the same result in every iteration of a loop, and is safe to run early, comes before
// the loop.

#include <algorithm>

#include "analysis/speculation.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

class Hoister final : public Rewriter {
 public:
  Hoister(const Function& source, const Module& module)
      : Rewriter(source), hoisted_before_(source.size()), is_hoisted_(source.size()) {
    std::vector<const Instruction*> loops;
    ValueMap<size_t> depths(source);  // how many loops a value will be in
    for (const Instruction& instruction : source) {
      while (!loops.empty() && loops.back()->end <= instruction.position) loops.pop_back();
      size_t depth = loops.size();
      if (can_run_anywhere(module, source, instruction)) {
        depth = 0;
        for (const Value operand : instruction.operands) depth = std::max(depth, depths[operand]);
      }
      if (depth < loops.size()) {
        hoisted_before_[loops[depth]->position].push_back(&instruction);
        is_hoisted_[instruction.position] = true;
      }
      for (const Value result : instruction.results) depths[result] = depth;
      if (instruction.op == Op::loop) loops.push_back(&instruction);
      for (const Value parameter : instruction.parameters) depths[parameter] = loops.size();
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (is_hoisted_[instruction.position]) return;
    for (const Instruction* hoisted : hoisted_before_[instruction.position]) {
      out().set_location(hoisted->location);
      copy(*hoisted);
    }
    out().set_location(instruction.location);
    copy(instruction);
  }

 private:
  std::vector<std::vector<const Instruction*>> hoisted_before_;
  std::vector<bool> is_hoisted_;
};

}  // namespace

void hoist_invariants(Module& module, const Target& /*target*/) { rewrite_functions<Hoister>(module, module); }

}  // namespace lanewise
