// Before: SSA. After: conventional SSA in one bank: temporaries that phis tie together are never live at once, so they
// can share a spill slot.
//
// Each phi is first cut off by copies of its result and its sources (Sreedhar et al., "Translating Out of Static Single
// Assignment Form", method I). Then every copy whose two sides do not interfere is removed again (Boissinot et al.,
// "Revisiting Out-of-SSA Translation"). Only the copies that the swap and lost-copy problems need remain.

#include <algorithm>
#include <map>

#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

// The positions at which any member of a set of temporaries is live.
class Extent {
 public:
  Extent() = default;
  explicit Extent(std::span<const Interval> intervals) {
    for (const Interval& interval : intervals) last_by_first_.emplace(interval.first, interval.last);
  }

  bool overlaps(const Extent& other) const {
    if (last_by_first_.size() < other.last_by_first_.size()) return other.overlaps(*this);
    return std::ranges::any_of(other.last_by_first_, [&](const auto& interval) {
      const auto after = last_by_first_.upper_bound(interval.second);
      return after != last_by_first_.begin() && std::prev(after)->second >= interval.first;
    });
  }

  void absorb(Extent& other) {
    if (last_by_first_.size() < other.last_by_first_.size()) last_by_first_.swap(other.last_by_first_);
    last_by_first_.merge(other.last_by_first_);
  }

 private:
  std::map<uint32_t, uint32_t> last_by_first_;
};

// Records a copy that was inserted to isolate a phi.
struct Copy {
  Temp result;
  Temp source;
};

// Gives each phi of the bank fresh temporaries, joined to its old result and sources by copies, and returns those
// copies in the order in which to try removing them. Copies of results come first, because they run whichever edge is
// taken.
std::vector<Copy> isolate_phis(Program& program, Bank bank) {
  std::vector<Copy> copies;
  for (Block& block : program.blocks) {
    std::vector<Instruction> at_start;
    for (const Instruction& phi : block.phis) {
      if (phi.result().bank != bank) continue;
      const Operand fresh = program.add_temp(program.class_of(phi.result().temp()));
      copies.push_back({phi.result().temp(), fresh.temp()});
      at_start.push_back(program.make_copy(std::exchange(phi.result(), fresh), fresh));
    }
    block.instructions.insert(block.instructions.begin(), at_start.begin(), at_start.end());
  }
  // Later edges are listed first, so that the copy on a loop's back edge, which runs in every iteration, has a better
  // chance of being removed than the copy on the loop's entry.
  for (size_t index = program.blocks.size(); index-- > 0;) {
    const Block& block = program.blocks[index];
    for (size_t edge = block.edges[bank].predecessors.size(); edge-- > 0;) {
      Block& predecessor = program.blocks[block.edges[bank].predecessors[edge]];
      for (const Instruction& phi : block.phis) {
        if (phi.result().bank != bank) continue;
        const Operand fresh = program.add_temp(program.class_of(phi.result().temp()));
        const Operand source = std::exchange(phi.sources[edge], fresh);
        if (source.is_temp()) copies.push_back({fresh.temp(), source.temp()});
        predecessor.instructions.push_back(program.make_copy(fresh, source));
      }
    }
  }
  return copies;
}

void remove_copies(Program& program, Partition& names) {
  for (Block& block : program.blocks) {
    std::erase_if(block.instructions, [&](const Instruction& instruction) {
      return instruction.kind == Instruction::Kind::copy &&
             names[instruction.result().temp()] != instruction.result().temp();
    });
  }
  program.rename_sources(names);
}

}  // namespace

Partition make_conventional(Program& program, Bank bank) {
  const std::vector<Copy> copies = isolate_phis(program, bank);
  const std::vector<std::vector<Interval>> intervals = live_intervals(program, Liveness(program), bank);
  std::vector<Extent> extents(intervals.begin(), intervals.end());
  Partition sets(program.temp_count());
  const auto unite = [&](Temp a, Temp b) {
    extents[sets[a]].absorb(extents[sets[b]]);
    sets.unite(a, b);
  };
  for (const Block& block : program.blocks) {
    for (const Instruction& phi : block.phis) {
      if (phi.result().bank != bank) continue;
      for (const Operand& source : phi.sources) unite(phi.result().temp(), source.temp());
    }
  }

  Partition names(program.temp_count());
  for (const auto [result, source] : copies) {
    if (sets[result] != sets[source]) {
      if (extents[sets[result]].overlaps(extents[sets[source]])) continue;
      unite(source, result);
    }
    names.unite(source, result);
  }
  remove_copies(program, names);
  return sets;
}

}  // namespace lanewise::machine
