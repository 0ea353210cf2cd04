#include "target/machine/next_uses.h"

#include <algorithm>

namespace lanewise::machine {

NextUses::NextUses(const Program& program, Bank bank)
    : starts_{0}, definitions_(program.temp_count()), uses_(program.temp_count()) {
  for (const Block& block : program.blocks) {
    uint32_t position = starts_.back();
    for (const Instruction& phi : block.phis) definitions_[phi.result().temp()] = position;
    for (const Instruction& instruction : block.instructions) {
      for (const Operand& result : instruction.results) {
        if (result.is_in(bank)) definitions_[result.temp()] = position;
      }
      for (const Operand& source : instruction.sources) {
        if (source.is_in(bank)) uses_[source.temp()].push_back(position);
      }
      ++position;
    }
    starts_.push_back(position + 1);
  }
  add_phi_uses(program, bank);
  find_loops(program);
}

// Records a use for each source of a phi. A spilled phi needs no register, so the use is placed at the first use of the
// phi's result, or at the end of the source's predecessor block if that is later, as it is on a loop's back edge.
void NextUses::add_phi_uses(const Program& program, Bank bank) {
  for (auto index = static_cast<BlockIndex>(program.blocks.size()); index-- > 0;) {
    const Block& block = program.blocks[index];
    for (const Instruction& phi : block.phis) {
      if (phi.result().bank != bank) continue;
      const std::vector<uint32_t>& of_result = uses_[phi.result().temp()];
      const uint32_t first_use = of_result.empty() ? starts_.back() : std::ranges::min(of_result);
      for (size_t edge = 0; edge < phi.sources.size(); ++edge) {
        const uint32_t edge_position = starts_[block.edges[bank].predecessors[edge] + 1] - 1;
        uses_[phi.sources[edge].temp()].push_back(std::max(first_use, edge_position));
      }
    }
  }
  for (std::vector<uint32_t>& uses : uses_) std::ranges::sort(uses);
}

void NextUses::find_loops(const Program& program) {
  std::optional<size_t> current;
  for (BlockIndex index = 0; index < program.blocks.size(); ++index) {
    while (current && loops_[*current].end <= starts_[index]) current = loops_[*current].parent;
    if (const std::optional<BlockIndex> latch = program.blocks[index].latch) {
      loops_.push_back({starts_[index], starts_[*latch + 1], current});
      current = loops_.size() - 1;
    }
    innermost_.push_back(current);
  }
}

NextUses::Time NextUses::next(Temp temp, BlockIndex block, size_t instruction) const {
  const std::vector<uint32_t>& uses = uses_[temp];
  const auto later = std::ranges::lower_bound(uses, starts_[block] + instruction);
  Time exits = 0;
  for (std::optional<size_t> at = innermost_[block]; at; at = loops_[*at].parent, exits += kLoopExit) {
    const Loop& loop = loops_[*at];
    if (later != uses.end() && *later < loop.end) return exits + *later;
    const auto first = std::ranges::lower_bound(uses, loop.begin);
    if (first != later && definitions_[temp] < loop.begin) return exits + loop.end + (*first - loop.begin);
  }
  return exits + (later != uses.end() ? *later : kLoopExit);
}

}  // namespace lanewise::machine
