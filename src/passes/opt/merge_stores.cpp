// Before: folding has moved constants into displacements.
// After: outside private memory, a store that starts where the previous store ends is merged with it, if only
// arithmetic stands between them.

#include "ir/limits.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

bool can_merge(const Instruction& instruction) {
  return instruction.op == Op::store && !instruction.attributes.is_volatile &&
         instruction.attributes.space != Space::private_;
}

class Merger final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  void visit(const Instruction& instruction) override {
    if (!can_merge(instruction)) {
      copy(instruction);
      return;
    }
    if (waiting_.empty()) attributes_ = instruction.attributes;
    for (const Value value : instruction.data()) waiting_.push_back(map(value));
    if (has_sequel(instruction)) return;
    out().store(map(instruction.base()), map(instruction.offset()), waiting_, attributes_);
    waiting_.clear();
  }

 private:
  bool has_sequel(const Instruction& store) const {
    Position at = store.position + 1;
    while (has(source()[at].op, Property::arithmetic)) ++at;
    const Instruction& next = source()[at];
    return can_merge(next) && next.base() == store.base() && next.offset() == store.offset() &&
           source().access_type(next) == source().access_type(store) &&
           next.attributes.displacement == store.attributes.displacement + source().access_bytes(store) &&
           waiting_.size() + next.data().size() <= kMaxAccessValues;
  }

  std::vector<Value> waiting_;
  Attributes attributes_;  // those of the first waiting store
};

}  // namespace

void merge_stores(Module& module, const Target& /*target*/) { rewrite_functions<Merger>(module); }

}  // namespace lanewise
