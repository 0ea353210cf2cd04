// Checks a register allocation by running the program symbolically: a register holds the name of a temporary instead of
// a value. The check uses none of the allocator's or the spiller's analyses.
//
// The state says what each register and slot certainly holds. A definition writes its name and erases older copies of
// that name; moves, spills and reloads carry names about; where paths meet, only what they agree on is kept. If, at
// the fixed point, each source is found in its register, then the program computes what its SSA form did.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

using Kind = Instruction::Kind;

// Identifies what a register holds: one register-sized part of a temporary or a constant.
struct Name {
  Operand::Kind kind = Operand::Kind::none;
  uint8_t part = 0;
  uint64_t bits = 0;

  bool operator==(const Name&) const = default;
};

Name name_of(const Operand& operand, uint32_t part) { return {operand.kind, static_cast<uint8_t>(part), operand.bits}; }

// The state has an entry for each register, and then one for each spill slot.
using State = std::vector<Name>;

// Follows the contents of one bank's registers through the program, to verify that each operand is where it is read.
class Checker {
 public:
  Checker(const Program& program, Bank bank, const RegisterFile& file)
      : program_(program),
        bank_(bank),
        file_(file),
        at_start_(program.blocks.size()),
        is_remade_(program.temp_count()) {}

  std::optional<std::string> run() {
    at_start_[0] = State(kMostRegisters + survey());
    std::set<BlockIndex> stale = {0};
    while (!stale.empty() && !fault_) {
      block_ = stale.extract(stale.begin()).value();
      state_ = at_start_[block_];
      for (const Instruction& instruction : program_.blocks[block_].instructions) step(instruction);
      const State at_end = state_;
      for (const BlockIndex successor : program_.blocks[block_].edges[bank_].successors) {
        state_ = at_end;
        follow_edge(program_.blocks[successor]);
        if (meet(at_start_[successor])) stale.insert(successor);
      }
    }
    return fault_;
  }

 private:
  // Notes which temporaries are constants, and returns the number of spill slots.
  uint32_t survey() {
    uint32_t slots = 0;
    for (const Block& block : program_.blocks) {
      for (const Instruction& phi : block.spilled_phis) slots = std::max(slots, phi.detail + phi.result().size);
      for (const Instruction& instruction : block.instructions) {
        if (instruction.kind == Kind::spill) slots = std::max(slots, instruction.detail + instruction.sources[0].size);
        if (instruction.kind == Kind::reload) slots = std::max(slots, instruction.detail + instruction.result().size);
        if (instruction.kind == Kind::copy && instruction.sources[0].is_constant())
          is_remade_[instruction.result().temp()] = true;
      }
    }
    return slots;
  }

  void complain(const Operand& operand, std::string_view problem) {
    if (!fault_) fault_ = fmt::format("in block {}, %{} {}", block_, operand.bits, problem);
  }

  void expect(const Operand& operand, uint32_t place, uint32_t size) {
    for (uint32_t part = 0; part < size; ++part) {
      if (state_[place + part] == name_of(operand, part)) continue;
      complain(operand, place < kMostRegisters ? fmt::format("is not in register {}", place)
                                               : fmt::format("is not in slot {}", place - kMostRegisters));
    }
  }

  void write(const Operand& operand, uint32_t place, uint32_t size) {
    for (uint32_t part = 0; part < size; ++part) state_[place + part] = name_of(operand, part);
  }

  void erase_copies(const Operand& result) {
    if (is_remade_[result.temp()]) return;
    std::ranges::replace_if(
        state_, [&](const Name& name) { return name.kind == result.kind && name.bits == result.bits; }, Name{});
  }

  void check_shape(std::span<Operand> operands) {
    for_each_tuple(operands, [&](Tuple tuple) {
      if (tuple[0].bank != bank_) return;
      const uint32_t size = static_cast<uint32_t>(tuple.size()) * tuple[0].size;
      if (tuple[0].reg % std::min(std::bit_ceil(size), file_.most_alignment) != 0) complain(tuple[0], "is misaligned");
      for (uint32_t i = 0; i < size; ++i) {
        if (!file_.usable[tuple[0].reg + i]) complain(tuple[0], "is outside the register file");
        if (i < tuple.size() && tuple[i].reg != tuple[0].reg + i) complain(tuple[i], "is apart from its tuple");
      }
    });
  }

  void step(const Instruction& instruction) {
    check_shape(instruction.sources);
    check_shape(instruction.results);
    const auto check_sources = [&] {
      for (const Operand& source : instruction.sources) {
        if (source.is_in(bank_)) expect(source, source.reg, source.size);
      }
    };
    check_sources();
    if (instruction.kind == Kind::spill && instruction.sources[0].bank == bank_)
      write(instruction.sources[0], kMostRegisters + instruction.detail, instruction.sources[0].size);
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const Operand& result = instruction.results[i];
      if (!result.is_in(bank_)) continue;
      if (instruction.kind == Kind::reload) expect(result, kMostRegisters + instruction.detail, result.size);
      if (instruction.kind != Kind::reload && instruction.kind != Kind::move) erase_copies(result);
      write(instruction.kind == Kind::move ? instruction.sources[i] : result, result.reg, result.size);
    }
    if (instruction.effects.clobbers_early) check_sources();
    for (const Operand& result : instruction.results) {
      if (result.is_in(bank_) && instruction.kind != Kind::move) expect(result, result.reg, result.size);
    }
  }

  void follow_edge(const Block& successor) {
    const auto for_each_phi = [&](const auto& action) {
      for (const Instruction& phi : successor.phis) {
        if (phi.result().bank == bank_) action(phi, phi.result().reg);
      }
      for (const Instruction& phi : successor.spilled_phis) {
        if (phi.result().bank == bank_) action(phi, kMostRegisters + phi.detail);
      }
    };
    const size_t edge = source_index(successor, bank_, block_);
    for_each_phi([&](const Instruction& phi, uint32_t place) {
      if (phi.sources[edge].kind != Operand::Kind::none) expect(phi.sources[edge], place, phi.result().size);
    });
    for_each_phi([&](const Instruction& phi, uint32_t place) {
      erase_copies(phi.result());
      write(phi.result(), place, phi.result().size);
    });
  }

  // Keeps in `known` only what agrees with the current state, and returns whether `known` changed.
  bool meet(State& known) const {
    if (known.empty()) {
      known = state_;
      return true;
    }
    bool has_changed = false;
    for (size_t place = 0; place < known.size(); ++place) {
      if (known[place] != state_[place]) has_changed |= std::exchange(known[place], Name{}) != Name{};
    }
    return has_changed;
  }

  const Program& program_;
  Bank bank_;
  const RegisterFile& file_;
  std::vector<State> at_start_;
  std::vector<bool> is_remade_;  // true for a temporary that holds a constant, which may be defined again
  BlockIndex block_ = 0;
  State state_;
  std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> check_allocation(const Program& program, const PerBank<RegisterFile>& files) {
  for (const Bank bank : kBanks) {
    if (std::optional<std::string> fault = Checker(program, bank, files[bank]).run()) return fault;
  }
  return std::nullopt;
}

}  // namespace lanewise::machine
