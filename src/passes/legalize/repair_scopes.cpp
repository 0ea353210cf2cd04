// Before: a value may be used after the region that defines it, as formats based on dominance allow.
// After: such a value travels through a local variable, and the function is valid.

#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

using Homes = ValueMap<std::optional<uint32_t>>;

class ScopeRepairer final : public Rewriter {
 public:
  ScopeRepairer(const Function& source, const Homes& homes) : Rewriter(source), homes_(homes) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.position == instruction.parent + 1) save(source()[instruction.parent].parameters);
    for (const Value operand : instruction.operands) {
      const std::optional<uint32_t> home = homes_[operand];
      if (!home || source().is_in_scope(operand, instruction.position)) continue;
      bind(operand, out().load(source().type(operand), out().address(*home), out().i32(0), kPrivate));
    }
    copy(instruction);
    if (out().is_reachable()) save(instruction.results);
  }

 private:
  void save(ValueRange values) {
    for (const Value value : values) {
      if (const std::optional<uint32_t> home = homes_[value]) {
        out().store(out().address(*home), out().i32(0), std::array{map(value)}, kPrivate);
      }
    }
  }

  const Homes& homes_;
};

}  // namespace

void repair_scopes(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    Homes homes(function);
    const size_t variables_before = module.variables.size();
    for (const Instruction& instruction : function) {
      for (const Value operand : instruction.operands) {
        if (homes[operand] || function.is_in_scope(operand, instruction.position)) continue;
        homes[operand] = module.add_variable({.size = byte_size(function.type(operand)), .is_local = true});
      }
    }
    if (module.variables.size() != variables_before) function = ScopeRepairer(function, homes).run();
  }
}

}  // namespace lanewise
