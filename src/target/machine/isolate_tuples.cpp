// Before: one temporary may appear twice in an instruction's source tuples (runs of operands that need consecutive
// registers), though it can be in only one register.
// After: the second appearance is a copy of the temporary. Two identical tuples need no copies, unless the
// instruction's sources must be distinct.

#include <algorithm>

#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

void isolate(Program& program, const Instruction& instruction, std::vector<Instruction>& out) {
  const bool may_share = !instruction.effects.has_distinct_sources;
  if (may_share && std::ranges::none_of(instruction.sources, &Operand::is_joined)) return;
  std::vector<Tuple> earlier;
  std::vector<Temp> placed;
  for_each_tuple(instruction.sources, [&](Tuple tuple) {
    const auto repeats = [&](Tuple other) { return std::ranges::equal(other, tuple, &Operand::has_value_of); };
    if (may_share && (tuple.size() == 1 || std::ranges::any_of(earlier, repeats))) return;
    for (Operand& member : tuple) {
      if (std::ranges::find(placed, member.temp()) != placed.end()) {
        const Operand fresh = program.add_temp(program.class_of(member.temp()));
        out.push_back(program.make_copy(fresh, program.operand(member.temp())));
        member.bits = fresh.bits;
      }
      placed.push_back(member.temp());
    }
    earlier.push_back(tuple);
  });
}

}  // namespace

void isolate_tuples(Program& program) {
  std::vector<Instruction> out;
  for (Block& block : program.blocks) {
    out.clear();
    for (const Instruction& instruction : block.instructions) {
      isolate(program, instruction, out);
      out.push_back(instruction);
    }
    block.instructions.swap(out);
  }
}

}  // namespace lanewise::machine
