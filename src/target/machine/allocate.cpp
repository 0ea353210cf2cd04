// Before: no instruction demands more registers than there are.
// After: each operand has a register, each tuple is aligned and adjacent, and each phi's sources are where its result
// is.
//
// Blocks are coloured in order, so a definition always finds a free register (Hack, Grund and Goos, "Register
// Allocation for Programs in SSA-Form"). A temporary may change registers: moves before an instruction make room for
// its tuples, and moves on an edge reconcile its two ends.

#include <algorithm>
#include <bit>

#include "support/bits.h"
#include "support/error.h"
#include "target/machine/affinities.h"
#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

using Registers = std::bitset<kMostRegisters>;
constexpr Temp kVacant = ~Temp{0};

// Pairs a temporary with the first register that it occupies.
struct Placed {
  Temp temp;
  Register reg;
};

uint32_t size_of(std::span<const Operand> tuple) { return static_cast<uint32_t>(tuple.size()) * tuple[0].size; }

Registers window(uint32_t first, uint32_t size) { return Registers(low_bits(size)) << first; }

// Assigns registers to the temporaries of one bank.
class Allocator {
 public:
  Allocator(Program& program, const Liveness& liveness, Affinities& affinities, Bank bank, const RegisterFile& file)
      : program_(program),
        liveness_(liveness),
        affinities_(affinities),
        bank_(bank),
        file_(file),
        places_(program.temp_count()),
        at_start_(program.blocks.size()),
        at_end_(program.blocks.size()) {
    while (!file.usable[end_ - 1]) --end_;
  }

  void run() {
    for (BlockIndex index = 0; index < program_.blocks.size(); ++index) {
      enter(index);
      out_.clear();
      for (const Instruction& instruction : program_.blocks[index].instructions) visit(instruction);
      program_.blocks[index].instructions.swap(out_);
      at_end_[index] = everything_placed();
    }
    for (BlockIndex index = 0; index < program_.blocks.size(); ++index) reconcile_edges_into(index);
  }

 private:
  // These functions read and update the current state of the register file.

  uint32_t size_of_temp(Temp temp) const { return program_.class_of(temp).size; }
  uint32_t alignment_for(uint32_t size) const { return std::min(std::bit_ceil(size), file_.most_alignment); }

  void put(Temp temp, uint32_t reg) {
    places_[temp] = static_cast<Register>(reg);
    std::fill_n(occupants_.begin() + reg, size_of_temp(temp), temp);
  }
  void take(Temp temp) {
    if (occupants_[places_[temp]] == temp) std::fill_n(occupants_.begin() + places_[temp], size_of_temp(temp), kVacant);
  }

  std::vector<Placed> everything_placed() const {
    std::vector<Placed> all;
    for (uint32_t reg = 0; reg < end_; ++reg) {
      if (occupants_[reg] != kVacant && places_[occupants_[reg]] == reg)
        all.push_back({occupants_[reg], static_cast<Register>(reg)});
    }
    return all;
  }

  bool is_legal(uint32_t first, uint32_t size) const {
    if (first >= end_ || first + size > end_ || first % alignment_for(size) != 0) return false;
    for (uint32_t reg = first; reg < first + size; ++reg) {
      if (!file_.usable[reg] || written_[reg]) return false;
    }
    return true;
  }

  // Tells whether a result can go in these registers. A register counts as free if it is vacant, or if it holds a
  // source that the current instruction reads for the last time.
  bool is_free(uint32_t first, uint32_t size) const {
    if (!is_legal(first, size)) return false;
    for (uint32_t reg = first; reg < first + size; ++reg) {
      if (occupants_[reg] != kVacant && !dying_[reg]) return false;
    }
    return true;
  }

  bool is_unbooked(uint32_t first, uint32_t size) const {
    for (uint32_t reg = first; reg < first + size; ++reg) {
      if (affinities_.is_booked(bank_, reg)) return false;
    }
    return is_free(first, size);
  }

  // These functions make room by moving temporaries to other registers.

  void displace(Temp temp) {
    if (std::ranges::find(moved_, temp, &Placed::temp) == moved_.end()) moved_.push_back({temp, places_[temp]});
    take(temp);
  }

  // Vacates the run of `size` adjacent registers that takes the fewest moves to vacate, and returns its first register.
  // `stays` tells whether an occupant can remain.
  uint32_t clear_window(uint32_t size, const std::predicate<uint32_t, uint32_t> auto& stays,
                        std::optional<uint32_t> fixed = std::nullopt) {
    std::optional<std::pair<int, uint32_t>> best;
    for (uint32_t first = fixed.value_or(0); first <= fixed.value_or(end_); first += alignment_for(size)) {
      bool is_possible = is_legal(first, size);
      int cost = 0;
      for (uint32_t reg = first; reg < first + size && is_possible; ++reg) {
        if (occupants_[reg] == kVacant) {
          cost += affinities_.is_booked(bank_, reg) ? 1 : 0;
        } else if (stays(reg, reg - first)) {
          cost -= 4;
        } else {
          cost += 4 * static_cast<int>(size_of_temp(occupants_[reg]));
          is_possible = !settled_[reg];
        }
      }
      if (is_possible && (!best || cost < best->first)) best = {cost, first};
    }
    if (!best) internal_error("no room for {} adjacent registers", size);
    for (uint32_t reg = best->second; reg < best->second + size; ++reg) {
      if (occupants_[reg] == kVacant || stays(reg, reg - best->second)) continue;
      homeless_.push_back(occupants_[reg]);
      displace(occupants_[reg]);
    }
    return best->second;
  }

  void house_homeless() {
    while (!homeless_.empty()) {
      const auto largest = std::ranges::max_element(homeless_, {}, [&](Temp temp) { return size_of_temp(temp); });
      const Temp temp = *largest;
      homeless_.erase(largest);
      const size_t others = homeless_.size();
      put(temp, clear_window(size_of_temp(temp), [](uint32_t, uint32_t) { return false; }));
      if (size_of_temp(temp) > 1) {
        settled_ |= window(places_[temp], size_of_temp(temp));
      } else if (homeless_.size() > others) {
        internal_error("no register is vacant");  // temporaries would displace each other for ever
      }
    }
  }

  // These functions bring an instruction's sources to the registers where it needs them.

  static std::optional<uint32_t> fixed_place(Tuple tuple) {
    return tuple[0].placement == Operand::Placement::fixed ? std::optional(tuple[0].reg) : std::nullopt;
  }

  bool is_in_place(Tuple tuple) const {
    const uint32_t first = fixed_place(tuple).value_or(places_[tuple[0].temp()]);
    for (uint32_t i = 0; i < tuple.size(); ++i) {
      if (places_[tuple[i].temp()] != first + i) return false;
    }
    return first % alignment_for(size_of(tuple)) == 0;
  }

  void assemble(Tuple tuple) {
    if (!is_in_place(tuple)) {
      const auto belongs = [&](uint32_t reg, uint32_t offset) {
        return occupants_[reg] == tuple[offset / tuple[0].size].temp();
      };
      const uint32_t first = clear_window(size_of(tuple), belongs, fixed_place(tuple));
      for (const Operand& member : tuple) {
        std::erase(homeless_, member.temp());
        displace(member.temp());
      }
      for (uint32_t i = 0; i < tuple.size(); ++i) put(tuple[i].temp(), first + i);
    }
    settled_ |= window(places_[tuple[0].temp()], size_of(tuple));
    house_homeless();
  }

  // These functions choose registers for an instruction's results.

  std::optional<uint32_t> search(uint32_t size, const std::predicate<uint32_t> auto& suits) {
    const uint32_t step = alignment_for(size);
    const uint32_t start = align_up(next_, step);
    for (const auto& [begin, end] : {std::pair(start, end_), std::pair(0U, start)}) {
      for (uint32_t first = begin; first < end; first += step) {
        if (!suits(first)) continue;
        if (file_.rotates) next_ = (first + size) % end_;
        return first;
      }
    }
    return std::nullopt;
  }

  std::optional<uint32_t> wished_place(Tuple tuple, const Instruction& instruction) {
    const uint32_t size = size_of(tuple);
    for (uint32_t i = 0; i < tuple.size(); ++i) {
      const std::optional<Register> home = affinities_.home(tuple[i].temp());
      if (home && is_free(*home - i, size)) return *home - i;
    }
    if (tuple[0].placement == Operand::Placement::preferred && is_unbooked(tuple[0].reg, size)) return tuple[0].reg;
    const auto [larger, offset] = affinities_.membership(tuple[0].temp());
    if (larger.size() >= offset + tuple.size() && !affinities_.home(tuple[0].temp())) {
      const auto suits = [&, at = offset, whole = size_of(larger)](uint32_t first) {
        return is_unbooked(first, whole) && is_legal(first + at, size);
      };
      if (const std::optional<uint32_t> first = search(size_of(larger), suits)) return *first + offset;
    }
    // Failing that, reuse the last source's register if that source dies here. A copy then has nothing to do, and an
    // instruction that accumulates into its last source can work in place.
    if (!instruction.sources.empty() && instruction.sources.back().is_in(bank_)) {
      const Register reg = places_[instruction.sources.back().temp()];
      if (dying_[reg] && is_unbooked(reg, size)) return reg;
    }
    return std::nullopt;
  }

  uint32_t find_place(Tuple tuple, const Instruction& instruction) {
    if (const std::optional<uint32_t> fixed = fixed_place(tuple)) return *fixed;
    if (const std::optional<uint32_t> wished = wished_place(tuple, instruction)) return *wished;
    const uint32_t size = size_of(tuple);
    const auto suits = [&](uint32_t first) {
      return (occupants_[first] == kVacant || dying_[first]) && is_unbooked(first, size);
    };
    if (const std::optional<uint32_t> first = search(size, suits)) return *first;
    return clear_window(size, [&](uint32_t reg, uint32_t) { return dying_[reg]; });
  }

  void reserve(Tuple tuple, uint32_t first) {
    for (size_t i = 0; i < tuple.size(); ++i) tuple[i].reg = static_cast<Register>(first + i);
    written_ |= window(first, size_of(tuple));
    house_homeless();
  }

  void visit(const Instruction& instruction) {
    for_each_tuple(instruction.sources, [&](Tuple tuple) {
      if (tuple[0].bank == bank_ && fixed_place(tuple)) assemble(tuple);
    });
    for_each_tuple(instruction.sources, [&](Tuple tuple) {
      if (tuple[0].bank == bank_ && tuple.size() > 1) assemble(tuple);
    });
    for (const Operand& source : instruction.sources) {
      if (source.is_in(bank_) && source.is_last && !instruction.effects.clobbers_early)
        dying_ |= window(places_[source.temp()], source.size);
    }
    settled_ |= dying_;
    for_each_tuple(instruction.results, [&](Tuple tuple) {
      if (tuple[0].bank == bank_) reserve(tuple, find_place(tuple, instruction));
    });

    for (Placed& move : moved_) add_move(move.temp, move.reg, places_[move.temp]);
    flush_moves(out_);
    for (Operand& source : instruction.sources) {
      if (!source.is_in(bank_)) continue;
      source.reg = places_[source.temp()];
      if (source.is_last) take(source.temp());
    }
    for (const Operand& result : instruction.results) {
      if (!result.is_in(bank_)) continue;
      if (!result.is_last) put(result.temp(), result.reg);
      affinities_.define(result);
    }
    out_.push_back(instruction);
    forget_instruction();
  }

  void forget_instruction() {
    moved_.clear();
    settled_ = dying_ = written_ = {};
  }

  // These functions handle the starts of blocks, and the edges between blocks.

  void recall_end_of(BlockIndex index) {
    for (const auto [temp, reg] : at_end_[index]) places_[temp] = reg;
  }

  // Phis that can keep a source's register are placed first, so that no other phi takes that register.
  void place_phis(Block& block, BlockIndex index) {
    std::vector<const Instruction*> waiting;
    for (const Instruction& phi : block.phis) {
      if (phi.result().bank == bank_) waiting.push_back(&phi);
    }
    const auto place = [&](const Instruction* phi, uint32_t reg) {
      put(phi->result().temp(), reg);
      house_homeless();
      affinities_.define(phi->result().at(reg));
    };
    const std::vector<BlockIndex>& predecessors = block.edges[bank_].predecessors;
    for (size_t edge = 0; edge < predecessors.size() && predecessors[edge] < index && !waiting.empty(); ++edge) {
      for (const auto [temp, reg] : at_end_[predecessors[edge]]) {
        const auto found = std::ranges::find_if(waiting, [&, held = temp](const Instruction* phi) {
          return phi->sources[edge].is_temp() && phi->sources[edge].temp() == held;
        });
        if (found == waiting.end() || !is_free(reg, size_of_temp(temp))) continue;
        place(*found, reg);
        waiting.erase(found);
      }
    }
    for (const Instruction* phi : waiting) place(phi, find_place(phi->results, *phi));
  }

  void enter(BlockIndex index) {
    Block& block = program_.blocks[index];
    occupants_.fill(kVacant);
    if (block.edges[bank_].predecessors.empty()) return;
    recall_end_of(block.edges[bank_].predecessors.front());
    for (const Temp temp : liveness_.live_in(index)) {
      if (program_.class_of(temp).bank == bank_) put(temp, places_[temp]);
    }
    place_phis(block, index);
    forget_instruction();
    for (const Temp temp : liveness_.live_in(index)) {
      if (program_.class_of(temp).bank == bank_) at_start_[index].push_back({temp, places_[temp]});
    }
    for (const Instruction& phi : block.phis) {
      if (phi.result().bank != bank_) continue;
      phi.result().reg = places_[phi.result().temp()];
      if (phi.result().is_last) take(phi.result().temp());
    }
  }

  void add_move(Temp temp, Register from, Register to) {
    if (from == to) return;
    move_sources_.push_back(program_.operand(temp).at(from));
    move_results_.push_back(program_.operand(temp).at(to));
  }

  void flush_moves(std::vector<Instruction>& list) {
    if (move_results_.empty()) return;
    list.push_back(program_.make(Instruction::Kind::move, move_results_, move_sources_));
    move_results_.clear();
    move_sources_.clear();
  }

  void reconcile_edges_into(BlockIndex index) {
    const std::vector<BlockIndex>& predecessors = program_.blocks[index].edges[bank_].predecessors;
    for (size_t edge = 0; edge < predecessors.size(); ++edge) {
      recall_end_of(predecessors[edge]);
      for (const auto [temp, reg] : at_start_[index]) add_move(temp, places_[temp], reg);
      for (const Instruction& phi : program_.blocks[index].phis) {
        if (phi.result().bank != bank_) continue;
        Operand& source = phi.sources[edge];
        if (source.is_temp()) add_move(source.temp(), places_[source.temp()], phi.result().reg);
        if (source.is_constant()) {
          move_sources_.push_back(source);
          move_results_.push_back(phi.result());
        }
        source.reg = phi.result().reg;
      }
      flush_moves(program_.blocks[predecessors[edge]].instructions);
    }
  }

  Program& program_;
  const Liveness& liveness_;
  Affinities& affinities_;
  Bank bank_;
  const RegisterFile& file_;
  uint32_t end_ = kMostRegisters;
  uint32_t next_ = 0;  // the register at which search() starts looking

  std::array<Temp, kMostRegisters> occupants_{};
  std::vector<Register> places_;
  std::vector<std::vector<Placed>> at_start_;
  std::vector<std::vector<Placed>> at_end_;
  std::vector<Instruction> out_;
  std::vector<Operand> move_results_;
  std::vector<Operand> move_sources_;

  // These describe the instruction that is being allocated.
  Registers settled_;  // registers whose occupants may not be moved
  Registers dying_;
  Registers written_;
  std::vector<Temp> homeless_;
  std::vector<Placed> moved_;  // the temporaries that were displaced, each with its old register
};

}  // namespace

void allocate(Program& program, const Liveness& liveness, Bank bank, const RegisterFile& file) {
  Affinities affinities(program);
  Allocator(program, liveness, affinities, bank, file).run();
}

void allocate(Program& program, const Liveness& liveness, const PerBank<RegisterFile>& files) {
  Affinities affinities(program);
  for (const Bank bank : kBanks) Allocator(program, liveness, affinities, bank, files[bank]).run();
}

uint32_t count_used(Program& program, Bank bank, uint32_t end) {
  uint32_t used = 0;
  program.for_each_instruction([&](const Instruction& instruction) {
    for (const Operand& result : instruction.results) {
      if (result.is_in(bank) && result.reg < end) used = std::max<uint32_t>(used, result.reg + result.size);
    }
  });
  return used;
}

}  // namespace lanewise::machine
