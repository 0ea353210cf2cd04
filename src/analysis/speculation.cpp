#include "analysis/speculation.h"

#include "ir/limits.h"

namespace lanewise {

bool can_run_anywhere(const Module& module, const Function& function, const Instruction& instruction) {
  const auto is_at_most = [&](Value value, uint64_t added, uint64_t limit) {
    const std::optional<Bits> known = function.constant(value);
    return known && *known + added <= limit;
  };
  switch (instruction.op) {
    case Op::buffer:
    case Op::buffer_size:
      return is_at_most(instruction.operands[0], 1, module.interface.resources[instruction.attributes.index].count);
    case Op::load:
      return function.producer(instruction.base(), Op::push_constants) != nullptr &&
             is_at_most(instruction.offset(), instruction.attributes.displacement + function.access_bytes(instruction),
                        kMaxArgumentBytes);
    default: return instruction.is_speculatable();
  }
}

}  // namespace lanewise
