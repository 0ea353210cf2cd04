// Before: a private array may be filled with constants and then indexed, as GLSL's `const` arrays are.
// After: such an array is in constant memory, and the stores that filled it are gone. A read before those stores was
// undefined anyway.

#include <algorithm>

#include "analysis/objects.h"
#include "ir/rewriter.h"
#include "passes/passes.h"
#include "passes/private_accesses.h"

namespace lanewise {
namespace {

// Returns the variable's contents if every store is of a constant to a fixed place, and no two stores disagree.
std::optional<std::vector<uint8_t>> contents_of(const Function& function, const Variable& variable,
                                                std::span<const Instruction* const> accesses) {
  std::vector<uint8_t> contents(variable.size);
  std::vector<bool> is_set(variable.size);
  for (const Instruction* access : accesses) {
    if (access->op != Op::store) continue;
    const std::optional<uint32_t> start = fixed_offset(function, *access, variable);
    if (!start) return std::nullopt;
    uint32_t at = *start;
    for (const Value value : access->data()) {
      const std::optional<Bits> bits = function.constant(value);
      if (!bits) return std::nullopt;
      for (unsigned i = 0; i < byte_size(function.type(value)); ++i, ++at) {
        const auto byte = static_cast<uint8_t>(*bits >> (8 * i));
        if (is_set[at] && contents[at] != byte) return std::nullopt;
        contents[at] = byte;
        is_set[at] = true;
      }
    }
  }
  return contents;
}

class TableReader final : public Rewriter {
 public:
  TableReader(const Function& source, const Module& module) : Rewriter(source), module_(module) {}

 protected:
  void visit(const Instruction& instruction) override {
    const auto variable = accessed_variable(source(), instruction);
    if (!variable || module_.variables[*variable].space != Space::constant) {
      copy(instruction);
    } else if (instruction.op == Op::load) {
      Instruction load = instruction;
      load.attributes.space = Space::constant;
      copy(load);
    }
  }

 private:
  const Module& module_;
};

}  // namespace

void find_constant_tables(Module& module, const Target& /*target*/) {
  for (Function& function : module.functions) {
    bool found = false;
    for (const auto& [index, accesses] : private_accesses(module, function)) {
      Variable& variable = module.variables[index];
      if (auto contents = contents_of(function, variable, accesses)) {
        variable = {variable.name, Space::constant, variable.size, false, std::move(*contents)};
        found = true;
      }
    }
    if (found) function = TableReader(function, module).run();
  }
}

}  // namespace lanewise
