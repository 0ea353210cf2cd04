// Before: calls are inlined. A loop may wait for another subgroup to change memory.
// After: such a loop pauses before it repeats, so that the other subgroup gets its turn.

#include "analysis/slice.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

// Returns the slice of everything that decides when a loop ends.
Slice loop_exits(const Function& function) {
  Slice exits(function);
  std::vector<Position> innermost_loop(function.size());
  for (const Instruction& instruction : function.all_in(function.root().contents())) {
    const Position around = innermost_loop[instruction.parent];
    innermost_loop[instruction.position] = instruction.op == Op::loop ? instruction.position : around;
    if (instruction.op == Op::break_ && around != 0 && instruction.target <= around) exits.add(instruction);
  }
  return exits;
}

class PauseInserter final : public Rewriter {
 public:
  explicit PauseInserter(const Function& source) : Rewriter(source), polls_(source.size()) {
    const Slice exits = loop_exits(source);
    for (const Instruction& instruction : source) {
      const bool sees_others = has(instruction.op, Property::atomic) || instruction.attributes.is_volatile;
      if (!sees_others || !exits.contains(instruction)) continue;
      for (Position at = instruction.parent; at != 0 && !polls_[at]; at = source[at].parent) polls_[at] = true;
    }
  }

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::continue_ && polls_[instruction.parent]) out().append(Op::pause, {}, {});
    copy(instruction);
  }

 private:
  std::vector<bool> polls_;
};

}  // namespace

void insert_pauses(Module& module, const Target& /*target*/) { rewrite_functions<PauseInserter>(module); }

}  // namespace lanewise
