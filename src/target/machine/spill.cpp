// Before: SSA, in which one bank's pressure exceeds the limit.
// After: the pressure is within the limit. A temporary may be defined several times, but always with the same value.
//
// The value whose next use is furthest away is evicted first (Braun and Hack, "Register Spilling and Live-Range
// Splitting for SSA-Form Programs"). A value that is ever reloaded is stored once, where it is defined, so no edge
// needs a store. In conventional SSA a phi shares a slot with its sources: once they are stored, spilling it costs
// nothing.

#include <algorithm>
#include <map>

#include "target/machine/next_uses.h"
#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

using Kind = Instruction::Kind;

class Spiller {
 public:
  Spiller(Program& program, Bank bank, uint32_t limit)
      : program_(program),
        bank_(bank),
        limit_(limit),
        sets_(make_conventional(program, bank)),
        liveness_(program),
        intervals_(live_intervals(program, liveness_, bank)),
        next_uses_(program, bank),
        held_(program),
        temps_(program.temp_count()),
        held_at_start_(program.blocks.size()),
        held_at_end_(program.blocks.size()) {}

  Spills run() {
    find_constants();
    for (BlockIndex index = 0; index < program_.blocks.size(); ++index) {
      choose_at_start(index);
      visit(index);
    }
    for (BlockIndex index = 0; index < program_.blocks.size(); ++index) reload_on_edges(index);
    for (Block& block : program_.blocks) set_aside_spilled_phis(block);
    store_sources_of_spilled_phis();
    spills_.slots = assign_slots();
    for (Block& block : program_.blocks) insert_stores(block);
    return spills_;
  }

 private:
  // Holds what the spiller knows about one temporary.
  struct TempState {
    NextUses::Time next_use = 0;
    std::optional<Operand> constant;  // set for a constant, which is rematerialised instead of reloaded
    bool is_stored = false;
    bool is_spilled_phi = false;
    uint32_t slot = 0;  // the spill slot; it is set only for the representative of each set in `sets_`
  };

  uint32_t size_of(Temp temp) const { return program_.class_of(temp).size; }
  const std::vector<BlockIndex>& predecessors(BlockIndex index) const {
    return program_.blocks[index].edges[bank_].predecessors;
  }
  bool is_held_at_end(BlockIndex index, Temp temp) const {
    return std::ranges::binary_search(held_at_end_[index], temp);
  }

  void find_constants() {
    program_.for_each_instruction([&](const Instruction& instruction) {
      if (instruction.kind == Kind::copy && instruction.sources[0].is_constant())
        temps_[instruction.result().temp()].constant = instruction.sources[0];
    });
  }

  // A temporary that is live at a block's start, or a phi's result.
  struct Candidate {
    Temp temp;
    const Instruction* phi;
    size_t missing = 0;  // how many earlier predecessors end without it in a register

    Temp on_edge(size_t edge) const { return phi != nullptr ? phi->sources[edge].temp() : temp; }
  };

  std::vector<Candidate> candidates_at(BlockIndex index) {
    std::vector<Candidate> candidates;
    for (const Temp temp : liveness_.live_in(index)) {
      if (program_.class_of(temp).bank == bank_) candidates.push_back({temp, nullptr});
    }
    for (const Instruction& phi : program_.blocks[index].phis) {
      if (phi.result().bank == bank_) candidates.push_back({phi.result().temp(), &phi});
    }
    for (Candidate& candidate : candidates) {
      temps_[candidate.temp].next_use = next_uses_.next(candidate.temp, index, 0);
      for (size_t edge = 0; edge < predecessors(index).size(); ++edge) {
        const BlockIndex from = predecessors(index)[edge];
        if (from < index && !is_held_at_end(from, candidate.on_edge(edge))) ++candidate.missing;
      }
    }
    return candidates;
  }

  // Returns by how many registers the peak pressure in the loop exceeds the limit. Values of that total size are left
  // in memory at the loop's header, to avoid evicting and reloading others in each iteration.
  uint32_t excess_in_loop(BlockIndex header, BlockIndex latch) const {
    uint32_t peak = limit_;
    for (BlockIndex index = header; index <= latch; ++index) peak = std::max(peak, liveness_.peak(index)[bank_]);
    return peak - limit_;
  }

  void choose_at_start(BlockIndex index) {
    std::vector<Candidate> candidates = candidates_at(index);
    if (const std::optional<BlockIndex> latch = program_.blocks[index].latch) {
      std::ranges::sort(candidates, {},
                        [&](const Candidate& it) { return std::pair(temps_[it.temp].next_use, it.temp); });
      for (uint32_t excess = excess_in_loop(index, *latch); excess > 0 && !candidates.empty(); candidates.pop_back())
        excess -= std::min(excess, size_of(candidates.back().temp));
      std::erase_if(candidates, [&](const Candidate& it) {
        return it.missing != 0 && NextUses::is_after_loop(temps_[it.temp].next_use);
      });
    } else {
      // A value starts the block in a register only if at least half of the predecessors end with it in one, because
      // the others must reload it. Values that need the fewest reloads get registers first, and then those that are
      // used soonest.
      std::erase_if(candidates, [&](const Candidate& it) { return 2 * it.missing > predecessors(index).size(); });
      std::ranges::sort(candidates, {},
                        [&](const Candidate& it) { return std::tuple(it.missing, temps_[it.temp].next_use, it.temp); });
    }
    held_.clear();
    for (const Candidate& candidate : candidates) {
      if (held_.pressure()[bank_] + size_of(candidate.temp) > limit_) break;
      held_.insert(candidate.temp);
      held_at_start_[index].push_back(candidate);
    }
    for (const Instruction& phi : program_.blocks[index].phis) {
      if (phi.result().bank == bank_) temps_[phi.result().temp()].is_spilled_phi = !held_.contains(phi.result().temp());
    }
  }

  Instruction reload(Temp temp) {
    const Operand operand = program_.operand(temp);
    if (const std::optional<Operand>& constant = temps_[temp].constant) return program_.make_copy(operand, *constant);
    temps_[temp].is_stored = true;
    return program_.make(Kind::reload, {&operand, 1}, {});
  }

  void evict_for(const Instruction& instruction) {
    const auto worth = [&](Temp temp) {
      const bool is_needed = std::ranges::any_of(
          instruction.sources, [&](const Operand& source) { return source.is_temp() && source.temp() == temp; });
      return std::tuple(!is_needed, temps_[temp].constant.has_value(), temps_[temp].next_use);
    };
    while (held_.pressure()[bank_] + growth(instruction, bank_) > limit_)
      held_.erase(std::ranges::max(held_.members(), {}, worth));
  }

  void visit(BlockIndex index) {
    Block& block = program_.blocks[index];
    const std::vector<Instruction> given = std::exchange(block.instructions, {});
    for (size_t at = 0; at < given.size(); ++at) {
      const Instruction& instruction = given[at];
      for (const Operand& source : instruction.sources) {
        if (source.is_in(bank_) && held_.insert(source.temp())) block.instructions.push_back(reload(source.temp()));
      }
      evict_for(instruction);
      block.instructions.push_back(instruction);
      for (const std::span<Operand> operands : {instruction.sources, instruction.results}) {
        for (const Operand& operand : operands) {
          if (!operand.is_in(bank_)) continue;
          operand.is_last ? held_.erase(operand.temp()) : held_.insert(operand.temp());
          temps_[operand.temp()].next_use = next_uses_.next(operand.temp(), index, at + 1);
        }
      }
    }
    held_at_end_[index] = held_.members();
    std::ranges::sort(held_at_end_[index]);
  }

  void reload_on_edges(BlockIndex index) {
    for (size_t edge = 0; edge < predecessors(index).size(); ++edge) {
      const BlockIndex from = predecessors(index)[edge];
      for (const Candidate& held : held_at_start_[index]) {
        if (!is_held_at_end(from, held.on_edge(edge)))
          program_.blocks[from].instructions.push_back(reload(held.on_edge(edge)));
      }
    }
  }

  void set_aside_spilled_phis(Block& block) {
    std::erase_if(block.phis, [&](const Instruction& phi) {
      const bool is_spilled = temps_[phi.result().temp()].is_spilled_phi;
      if (is_spilled) block.spilled_phis.push_back(phi);
      return is_spilled;
    });
  }

  void store_sources_of_spilled_phis() {
    for (const Block& block : program_.blocks) {
      for (const Instruction& phi : block.spilled_phis) {
        if (phi.result().bank != bank_) continue;
        temps_[phi.result().temp()].is_stored = true;
        for (const Operand& source : phi.sources) temps_[source.temp()].is_stored = true;
      }
    }
  }

  // Gives a slot to each stored temporary, by a linear scan over the live ranges, and returns the slot count.
  // Temporaries that phis tie together share one slot.
  uint32_t assign_slots() {
    std::map<Temp, Interval> spans;
    for (Temp temp = 0; temp < temps_.size(); ++temp) {
      if (!temps_[temp].is_stored) continue;
      const Interval own = {intervals_[temp].back().first, intervals_[temp].front().last};
      Interval& span = spans.try_emplace(sets_[temp], own).first->second;
      span = {std::min(span.first, own.first), std::max(span.last, own.last)};
    }
    std::vector<std::pair<Temp, Interval>> in_order(spans.begin(), spans.end());
    std::ranges::sort(in_order, {}, [](const auto& entry) { return std::pair(entry.second.first, entry.first); });
    // For each size, this maps the position at which a slot's current value dies to that slot's number.
    std::map<uint32_t, std::multimap<uint32_t, uint32_t>> slots_by_size;
    uint32_t count = 0;
    for (const auto& [set, span] : in_order) {
      std::multimap<uint32_t, uint32_t>& slots = slots_by_size[size_of(set)];
      const bool has_free = !slots.empty() && slots.begin()->first < span.first;
      temps_[set].slot = has_free ? slots.extract(slots.begin()).mapped() : std::exchange(count, count + size_of(set));
      slots.emplace(span.last, temps_[set].slot);
    }
    return count;
  }

  uint32_t slot_of(const Operand& operand) { return temps_[sets_[operand.temp()]].slot; }

  void insert_stores(Block& block) {
    for (Instruction& phi : block.spilled_phis) {
      if (phi.result().bank == bank_) phi.detail = slot_of(phi.result());
    }
    std::vector<Instruction> given = std::exchange(block.instructions, {});
    const auto store_results = [&](const Instruction& instruction) {
      for (const Operand& result : instruction.results) {
        if (!result.is_in(bank_) || !std::exchange(temps_[result.temp()].is_stored, false)) continue;
        block.instructions.push_back(program_.make(Kind::spill, {}, std::array{program_.operand(result.temp())}));
        block.instructions.back().detail = slot_of(result);
        spills_.stores += result.size;
      }
    };
    std::ranges::for_each(block.phis, store_results);
    for (Instruction& instruction : given) {
      const bool reloads = instruction.kind == Kind::reload && instruction.result().bank == bank_;
      if (reloads) instruction.detail = slot_of(instruction.result());
      block.instructions.push_back(instruction);
      if (!reloads) store_results(instruction);
    }
  }

  Program& program_;
  Bank bank_;
  uint32_t limit_;
  Partition sets_;
  Liveness liveness_;
  std::vector<std::vector<Interval>> intervals_;
  NextUses next_uses_;
  TempSet held_;  // the temporaries that are now in registers
  std::vector<TempState> temps_;
  std::vector<std::vector<Candidate>> held_at_start_;
  std::vector<std::vector<Temp>> held_at_end_;
  Spills spills_;
};

}  // namespace

Spills spill(Program& program, Bank bank, uint32_t limit) { return Spiller(program, bank, limit).run(); }

}  // namespace lanewise::machine
