#include "analysis/meetings.h"

#include <bit>

#include "analysis/uniformity.h"

namespace lanewise {

std::vector<bool> find_meetings(const Function& function, uint32_t subgroup_size, uint32_t invocations) {
  const Uniformity uniformity(function, subgroup_size, std::bit_ceil(invocations));
  std::vector<bool> meets(function.size());
  std::vector<bool> holds_all(function.size());  // whether all invocations are still in a construct
  holds_all[0] = true;
  for (const Instruction& instruction : function.all_in(function.root().contents())) {
    meets[instruction.position] = holds_all[instruction.parent];
    if (!has(instruction.op, Property::construct)) continue;
    const bool leaks = uniformity.leaks(instruction);
    const bool parts = instruction.op == Op::if_
                           ? !uniformity.is_uniform(instruction.operands[0])
                           : instruction.op == Op::loop && (leaks || uniformity.is_divergent(instruction));
    holds_all[instruction.position] = meets[instruction.position] && !parts;
    if (leaks) holds_all[instruction.parent] = false;
  }
  return meets;
}

}  // namespace lanewise
