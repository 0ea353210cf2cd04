#include "passes/private_accesses.h"

#include <set>

namespace lanewise {

PrivateAccesses private_accesses(const Module& module, const Function& function) {
  PrivateAccesses accesses;
  std::set<uint32_t> escaped;
  // Once calls are inlined, any other function is pure, so only the entry point can see a variable.
  const bool is_alone =
      &function == &module.entry() && std::ranges::find(function, Op::call, &Instruction::op) == function.end();
  for (const Instruction& instruction : function) {
    if (instruction.op == Op::lifetime_start) continue;
    const bool is_plain =
        (instruction.op == Op::load || instruction.op == Op::store) && instruction.attributes.space == Space::private_;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const std::optional<uint32_t> index = function.variable(instruction.operands[i]);
      if (!index || module.variables[*index].space != Space::private_) continue;
      accesses[*index].push_back(&instruction);
      if (i != 0 || !is_plain || !(is_alone || module.variables[*index].is_local)) escaped.insert(*index);
    }
  }
  for (const uint32_t index : escaped) accesses.erase(index);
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
