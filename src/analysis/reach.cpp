#include "analysis/reach.h"

#include <algorithm>
#include <bit>

#include "ir/limits.h"

namespace lanewise {

uint32_t reach_of(const Function& function, const Instruction& instruction, uint32_t subgroup_size) {
  switch (instruction.op) {
    case Op::barrier: return instruction.attributes.scope == Scope::workgroup ? 1 : subgroup_size;
    case Op::reduce_cluster: return std::clamp(instruction.attributes.index, kMinSubgroupSize, subgroup_size);
    case Op::shuffle_xor: {
      const Bits mask = function.constant(instruction.operands[1]).value_or(subgroup_size);
      return mask < subgroup_size ? std::max(std::bit_ceil(static_cast<uint32_t>(mask) + 1), kMinSubgroupSize)
                                  : subgroup_size;
    }
    default: return has(instruction.op, Property::convergent) ? subgroup_size : 1;
  }
}

}  // namespace lanewise
