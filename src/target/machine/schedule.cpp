// Before: SSA, in which Liveness has marked the last uses and the demand for registers.
// After: where an instruction would wait for a load, later loads and the code for their addresses come before it, so
// that the waits overlap. Nothing else moves, because the original order tends to need few registers, and other waves
// hide short delays.

#include <algorithm>

#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

// The search for loads to hoist covers this many instructions, which bounds the work for each wait.
constexpr uint32_t kLookahead = 160;
constexpr uint32_t kElsewhere = ~0U;

class Scheduler {
 public:
  Scheduler(const Program& program, const Pressure& budget) : budget_(budget), temps_(program.temp_count()) {}

  void run(Block& block) {
    if (std::ranges::count_if(block.instructions, is_load) < 2) return;
    given_ = std::exchange(block.instructions, {});
    issued_.reserve(given_.size());
    is_issued_.assign(given_.size(), false);
    for (uint32_t index = 0; index < given_.size(); ++index) note_operands(index);
    for (uint32_t index = 0; index < given_.size(); ++index) {
      if (is_issued_[index]) continue;
      if (!given_[index].effects.is_glued && must_wait(given_[index])) hoist_loads_above(index);
      // hoist_loads_above() may have issued this very instruction, if a hoisted load needed its result.
      if (!is_issued_[index]) issue(index);
    }
    block.instructions = std::exchange(issued_, {});
  }

 private:
  // Holds what the scheduler knows about one temporary in the current block.
  struct TempState {
    uint32_t definition = kElsewhere;  // the index of its definition in this block, until that is issued
    uint32_t uses_left = 0;
    std::optional<uint32_t> death;  // the index of its last use, if that is in this block
    uint64_t arrival = 0;           // the cycle at which its value is ready
  };

  static bool is_load(const Instruction& instruction) { return instruction.effects.latency != 0; }

  void note_operands(uint32_t index) {
    for (const Operand& source : given_[index].sources) {
      if (!source.is_temp()) continue;
      ++temps_[source.temp()].uses_left;
      temps_[source.temp()].death = source.is_last ? std::optional(index) : std::nullopt;
    }
    for (const Operand& result : given_[index].results) {
      if (result.is_temp()) temps_[result.temp()].definition = index;
    }
  }

  bool must_wait(const Instruction& instruction) const {
    return std::ranges::any_of(instruction.sources, [&](const Operand& source) {
      return source.is_temp() && temps_[source.temp()].arrival > cycle_;
    });
  }

  void issue(uint32_t index) {
    const Instruction& instruction = issued_.emplace_back(given_[index]);
    is_issued_[index] = true;
    for (const Operand& source : instruction.sources) {
      if (!source.is_temp()) continue;
      cycle_ = std::max(cycle_, temps_[source.temp()].arrival);
      --temps_[source.temp()].uses_left;
    }
    ++cycle_;
    for (const Operand& result : instruction.results) {
      if (!result.is_temp()) continue;
      temps_[result.temp()].definition = kElsewhere;
      temps_[result.temp()].arrival = cycle_ + instruction.effects.latency;
    }
  }

  void hoist_loads_above(uint32_t waiting) {
    const size_t end = std::min<size_t>(given_.size(), waiting + kLookahead);
    uint8_t written = 0;
    Pressure peak;
    for (uint32_t index = waiting; index < end && !given_[index].effects.is_pinned; ++index) {
      const Instruction& instruction = given_[index];
      for (const Bank bank : kBanks) peak[bank] = std::max(peak[bank], instruction.demand[bank]);
      if (is_issued_[index]) continue;
      slice_.clear();
      if (is_load(instruction) && gather(index, written)) {
        if (!fits(peak)) return;
        for (const uint32_t member : slice_) hoist(member, waiting);
        for (const Bank bank : kBanks) peak[bank] += slice_size(bank);
      }
      written |= instruction.effects.writes;
    }
  }

  // Adds an instruction to `slice_`, the list of instructions to hoist, after the unissued ones that it depends on.
  // Returns false if any of them would itself wait for a load, or cannot move. `written` has the kinds of memory that
  // are written by the instructions that they would pass.
  bool gather(uint32_t index, uint8_t written) {
    if (std::ranges::find(slice_, index) != slice_.end()) return true;
    const Instruction& instruction = given_[index];
    const bool sets_flag = index + 1 < given_.size() && given_[index + 1].effects.is_glued;
    const Effects& effects = instruction.effects;
    if (effects.writes != 0 || (effects.reads & written) != 0 || effects.is_glued || sets_flag ||
        must_wait(instruction))
      return false;
    for (const Operand& source : instruction.sources) {
      const uint32_t definition = source.is_temp() ? temps_[source.temp()].definition : kElsewhere;
      if (definition != kElsewhere && (is_load(given_[definition]) || !gather(definition, written))) return false;
    }
    slice_.push_back(index);
    return true;
  }

  uint32_t slice_size(Bank bank) const {
    uint32_t size = 0;
    for (const uint32_t member : slice_) {
      for (const Operand& result : given_[member].results) size += result.is_in(bank) ? result.size : 0;
    }
    return size;
  }

  bool fits(const Pressure& peak) const {
    return std::ranges::all_of(
        kBanks, [&](Bank bank) { return slice_size(bank) == 0 || peak[bank] + slice_size(bank) <= budget_[bank]; });
  }

  // Issues an instruction early and updates the demand of those that it passes: its results are now live across them,
  // and the sources that it was the last to read are not.
  void hoist(uint32_t index, uint32_t waiting) {
    issue(index);
    for (const Operand& result : given_[index].results) {
      if (!result.is_temp()) continue;
      for (uint32_t passed = waiting; passed <= index; ++passed) given_[passed].demand[result.bank] += result.size;
    }
    for (const Operand& source : given_[index].sources) {
      if (!source.is_temp() || temps_[source.temp()].uses_left != 0) continue;
      const std::optional<uint32_t> death = std::exchange(temps_[source.temp()].death, std::nullopt);
      for (uint32_t passed = waiting; death && passed < *death; ++passed)
        given_[passed].demand[source.bank] -= source.size;
    }
  }

  Pressure budget_;
  std::vector<TempState> temps_;
  std::vector<Instruction> given_;
  std::vector<Instruction> issued_;
  std::vector<bool> is_issued_;
  std::vector<uint32_t> slice_;
  uint64_t cycle_ = 0;
};

}  // namespace

void schedule(Program& program, const Pressure& budget) {
  Scheduler scheduler(program, budget);
  for (Block& block : program.blocks) scheduler.run(block);
}

}  // namespace lanewise::machine
