#include "machine/programs.h"

#include <map>
#include <random>

namespace lanewise::machine {

BlockIndex Builder::add_block(const std::vector<BlockIndex>& linear_from, const std::vector<BlockIndex>& logical_from) {
  program.blocks.emplace_back();
  for (const BlockIndex from : linear_from) program.link(Bank::scalar, from, current());
  for (const BlockIndex from : logical_from) program.link(Bank::vector, from, current());
  return current();
}

void Builder::close_loop(BlockIndex header) {
  const BlockIndex test = current();
  const BlockIndex latch = add_block({test});
  program.blocks[header].latch = latch;
  for (const Bank bank : kBanks) program.link(bank, latch, header);
  add_block({test});
}

Instruction& Builder::emit(const Operands& results, const Operands& sources) {
  Instruction& added = program.blocks.back().instructions.emplace_back(program.make(Kind::native, results, sources));
  added.opcode = ++opcodes_;
  return added;
}

Operand Builder::define(RegisterClass register_class, const Operands& sources) {
  return emit({program.add_temp(register_class)}, sources).result();
}

Operand Builder::copy(RegisterClass register_class, Operand source) {
  const Operand result = program.add_temp(register_class);
  program.blocks.back().instructions.push_back(program.make_copy(result, source));
  return result;
}

Operand Builder::phi(RegisterClass register_class, Operand first, Operand second) {
  const Operand result = program.add_temp(register_class);
  program.blocks.back().phis.push_back(program.make(Kind::phi, {&result, 1}, std::array{first, second}));
  return result;
}

void Builder::carry(BlockIndex header, Operand phi, Operand value) {
  for (const Instruction& candidate : program.blocks[header].phis) {
    if (candidate.result().has_value_of(phi)) candidate.sources[1] = value;
  }
}

namespace {

class Evaluator {
 public:
  Evaluator(Bank bank, Storage storage) : bank_(bank), storage_(storage) {}

  std::vector<uint32_t> run(const Program& program, std::mt19937 path) {
    for (BlockIndex index = 0;;) {
      for (const Instruction& instruction : program.blocks[index].instructions) step(instruction);
      const std::vector<BlockIndex>& successors = program.blocks[index].edges[bank_].successors;
      if (successors.empty()) return seen_;
      const BlockIndex from = std::exchange(index, successors[path() % successors.size()]);
      if (storage_ == Storage::temporaries) take_phis(program.blocks[index], from);
    }
  }

 private:
  uint32_t& word(const Operand& operand, uint32_t part) {
    return words_[storage_ == Storage::registers ? operand.reg + part : (2 * operand.bits) + part];
  }

  void assign_at_once(std::span<const Operand> results, std::span<const Operand> sources) {
    std::vector<std::pair<uint32_t*, uint32_t>> writes;
    for (size_t i = 0; i < results.size(); ++i) {
      for (uint32_t part = 0; part < results[i].size && results[i].is_in(bank_); ++part) {
        writes.emplace_back(&word(results[i], part),
                            sources[i].is_constant() ? sources[i].bits >> (32 * part) : word(sources[i], part));
      }
    }
    for (const auto [place, value] : writes) *place = value;
  }

  void take_phis(const Block& block, BlockIndex from) {
    Operands results;
    Operands sources;
    for (const Instruction& phi : block.phis) {
      if (!phi.result().is_in(bank_)) continue;
      results.push_back(phi.result());
      sources.push_back(phi.sources[source_index(block, bank_, from)]);
    }
    assign_at_once(results, sources);
  }

  void for_each_word(std::span<const Operand> operands, const std::invocable<uint32_t&> auto& action) {
    for (const Operand& operand : operands) {
      for (uint32_t part = 0; part < operand.size && operand.is_in(bank_); ++part) action(word(operand, part));
    }
  }

  void step(const Instruction& instruction) {
    uint32_t slot = instruction.detail;
    if (instruction.kind == Kind::spill) {
      for_each_word(instruction.sources, [&](uint32_t value) { slots_[slot++] = value; });
    } else if (instruction.kind == Kind::reload) {
      for_each_word(instruction.results, [&](uint32_t& value) { value = slots_[slot++]; });
    } else if (instruction.kind == Kind::native) {
      const auto read = [&] { for_each_word(instruction.sources, [&](uint32_t value) { seen_.push_back(value); }); };
      if (!instruction.effects.clobbers_early) read();
      for_each_word(instruction.results, [&](uint32_t& value) { value = ++results_; });
      if (instruction.effects.clobbers_early) read();
    } else {
      assign_at_once(instruction.results, instruction.sources);
    }
  }

  Bank bank_;
  Storage storage_;
  std::map<uint64_t, uint32_t> words_;
  std::map<uint32_t, uint32_t> slots_;
  uint32_t results_ = 0;  // This counts the results, so that no two are equal.
  std::vector<uint32_t> seen_;
};

}  // namespace

std::vector<uint32_t> evaluate(const Program& program, Bank bank, Storage storage, uint32_t path_seed) {
  return Evaluator(bank, storage).run(program, std::mt19937(path_seed));
}

PerBank<RegisterFile> files_of(const Pressure& sizes) {
  PerBank<RegisterFile> files;
  for (const Bank bank : kBanks) {
    for (uint32_t reg = 0; reg < sizes[bank]; ++reg) files[bank].usable.set(reg);
  }
  files.scalar.most_alignment = 4;
  return files;
}

std::vector<Instruction*> all_of_kind(Program& program, Kind kind) {
  std::vector<Instruction*> found;
  program.for_each_instruction([&](Instruction& instruction) {
    if (instruction.kind == kind) found.push_back(&instruction);
  });
  return found;
}

std::string text_of(const Program& program) {
  return print(program, [](const Instruction& instruction) { return "op" + std::to_string(instruction.opcode); });
}

}  // namespace lanewise::machine
