#include "passes/private_accesses.h"

namespace lanewise {

std::vector<std::vector<const Instruction*>> private_accesses(const Module& module, const Function& function) {
  std::vector<std::vector<const Instruction*>> accesses(module.variables.size());
  std::vector<bool> escapes(module.variables.size());
  for (const Instruction& instruction : function) {
    const bool is_plain = instruction.op == Op::load || instruction.op == Op::store;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const std::optional<uint32_t> variable = function.variable(instruction.operands[i]);
      if (!variable) continue;
      accesses[*variable].push_back(&instruction);
      if (i != 0 || !is_plain) escapes[*variable] = true;
    }
  }
  for (size_t i = 0; i < accesses.size(); ++i) {
    const Variable& variable = module.variables[i];
    const bool is_own = variable.is_local || module.functions.size() == 1;
    if (escapes[i] || !is_own || variable.space != Space::private_) accesses[i].clear();
  }
  return accesses;
}

std::optional<uint32_t> fixed_offset(const Function& function, const Instruction& access, const Variable& variable) {
  const std::optional<Bits> offset = function.constant(access.offset());
  if (!offset) return std::nullopt;
  const uint32_t start = static_cast<uint32_t>(*offset) + access.attributes.displacement;
  if (uint64_t{start} + function.access_bytes(access) > variable.size) return std::nullopt;
  return start;
}

}  // namespace lanewise
