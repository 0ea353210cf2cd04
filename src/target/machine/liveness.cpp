#include "target/machine/liveness.h"

#include <algorithm>
#include <ranges>

namespace lanewise::machine {
namespace {

void raise_to(Pressure& peak, const Pressure& pressure) {
  for (const Bank bank : kBanks) peak[bank] = std::max(peak[bank], pressure[bank]);
}

// Turns the set that is live after the instruction into the set that is live before it. It also sets each operand's
// `is_last`, and the instruction's `demand` for registers.
void undo(Instruction& instruction, TempSet& live) {
  for (Operand& result : instruction.results) {
    if (result.is_temp()) result.is_last = !live.erase(result.temp());
  }
  for (Operand& source : instruction.sources) source.is_last = source.is_temp() && !live.contains(source.temp());
  for (const Operand& source : instruction.sources) {
    if (source.is_temp()) live.insert(source.temp());
  }
  for (const Bank bank : kBanks) instruction.demand[bank] = live.pressure()[bank] + growth(instruction, bank);
}

}  // namespace

uint32_t growth(const Instruction& instruction, Bank bank) {
  uint32_t written = 0;
  for (const Operand& result : instruction.results) written += result.is_in(bank) ? result.size : 0;
  // Only a one-register result is counted as reusing a source's register, because the freed registers may be too
  // scattered for a wider one.
  const bool reuses = written == 1 && !instruction.effects.clobbers_early &&
                      std::ranges::any_of(instruction.sources,
                                          [&](const Operand& source) { return source.is_in(bank) && source.is_last; });
  return reuses ? 0 : written;
}

Liveness::Liveness(Program& program)
    : program_(program), live_in_(program.blocks.size()), peaks_(program.blocks.size()) {
  TempSet live(program);
  std::vector<bool> is_stale(program.blocks.size(), true);
  for (auto next = static_cast<BlockIndex>(program.blocks.size()); next > 0;) {
    const BlockIndex index = --next;
    if (!is_stale[index]) continue;
    is_stale[index] = false;
    if (!update(index, live)) continue;
    for (const Bank bank : kBanks) {
      for (const BlockIndex predecessor : program.blocks[index].edges[bank].predecessors) {
        is_stale[predecessor] = true;
        next = std::max(next, predecessor + 1);
      }
    }
  }
}

void Liveness::find_live_out(BlockIndex block, TempSet& live) const {
  live.clear();
  for (const Bank bank : kBanks) {
    for (const BlockIndex successor : program_.blocks[block].edges[bank].successors) {
      for (const Temp temp : live_in_[successor]) {
        if (program_.class_of(temp).bank == bank) live.insert(temp);
      }
      const size_t edge = source_index(program_.blocks[successor], bank, block);
      for (const Instruction& phi : program_.blocks[successor].phis) {
        if (phi.result().bank == bank && phi.sources[edge].is_temp()) live.insert(phi.sources[edge].temp());
      }
    }
  }
}

// Returns whether the block's live-in set changed. The sets only grow, so comparing their sizes is enough.
bool Liveness::update(BlockIndex index, TempSet& live) {
  Block& block = program_.blocks[index];
  find_live_out(index, live);
  Pressure peak = live.pressure();
  for (Instruction& instruction : std::views::reverse(block.instructions)) {
    undo(instruction, live);
    raise_to(peak, instruction.demand);
  }
  for (const Instruction& phi : block.phis) phi.result().is_last = live.insert(phi.result().temp());
  raise_to(peak, live.pressure());
  for (const Instruction& phi : block.phis) live.erase(phi.result().temp());
  for (const Instruction& phi : block.phis) {
    for (Operand& source : phi.sources) source.is_last = source.is_temp() && !live.contains(source.temp());
  }
  peaks_[index] = peak;
  if (live.members().size() == live_in_[index].size()) return false;
  live_in_[index] = live.members();
  return true;
}

Pressure Liveness::peak() const {
  Pressure peak;
  for (const Pressure& pressure : peaks_) raise_to(peak, pressure);
  return peak;
}

std::vector<std::vector<Interval>> live_intervals(const Program& program, const Liveness& liveness, Bank bank) {
  std::vector<std::vector<Interval>> intervals(program.temp_count());
  uint32_t end = 0;
  for (const Block& block : program.blocks) end += 2 * static_cast<uint32_t>(block.instructions.size() + 2);
  TempSet live(program);
  for (auto index = static_cast<BlockIndex>(program.blocks.size()); index-- > 0;) {
    const Block& block = program.blocks[index];
    const uint32_t begin = end - (2 * static_cast<uint32_t>(block.instructions.size() + 2));
    const auto live_until = [&](Temp temp, uint32_t last) {
      std::vector<Interval>& known = intervals[temp];
      if (known.empty() || known.back().first > last + 1) known.push_back({begin, last});
      known.back().first = begin;
    };
    liveness.find_live_out(index, live);
    for (const Temp temp : live.members()) {
      if (program.class_of(temp).bank == bank) live_until(temp, end - 1);
    }
    uint32_t position = end - 2;
    for (const Instruction& instruction : std::views::reverse(block.instructions)) {
      position -= 2;
      for (const Operand& result : instruction.results) {
        if (!result.is_in(bank)) continue;
        live_until(result.temp(), position + 1);
        intervals[result.temp()].back().first = position + 1;
      }
      for (const Operand& source : instruction.sources) {
        if (source.is_in(bank)) live_until(source.temp(), position);
      }
    }
    for (const Instruction& phi : block.phis) {
      if (phi.result().bank == bank) live_until(phi.result().temp(), begin);
    }
    end = begin;
  }
  return intervals;
}

}  // namespace lanewise::machine
