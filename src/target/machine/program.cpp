#include "target/machine/program.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace lanewise::machine {
namespace {

std::string text_of(const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::none: return "off";
    case Operand::Kind::constant: return fmt::format("{:#x}", operand.bits);
    case Operand::Kind::physical: return fmt::format("r{}", operand.reg);
    default: return fmt::format("%{}:{}{}", operand.temp(), operand.bank == Bank::scalar ? 's' : 'v', operand.reg);
  }
}

std::string text_of(std::span<const Operand> operands) {
  std::string text;
  for (const Operand& operand : operands) {
    if (!text.empty()) text += operand.is_joined ? "+" : ", ";
    text += text_of(operand);
  }
  return text;
}

}  // namespace

Operand Program::add_temp(RegisterClass register_class) {
  classes_.push_back(register_class);
  return operand(static_cast<Temp>(classes_.size() - 1));
}

Instruction Program::make(Instruction::Kind kind, std::span<const Operand> results, std::span<const Operand> sources) {
  return {.kind = kind, .results = operands_.copy(results), .sources = operands_.copy(sources)};
}

void Program::add_phi(BlockIndex block, Operand result, std::span<const Operand> sources) {
  blocks[block].phis.push_back(make(Instruction::Kind::phi, {&result, 1}, sources));
}

void Program::add_start(std::span<const Operand> inputs) {
  blocks[0].instructions.emplace_back(make(Instruction::Kind::start, inputs, {})).effects.is_pinned = true;
}

void Program::link(Bank bank, BlockIndex from, BlockIndex to) {
  blocks[from].edges[bank].successors.push_back(to);
  blocks[to].edges[bank].predecessors.push_back(from);
}

void Program::rename_sources(Partition& names) {
  for_each_instruction([&](const Instruction& instruction) {
    for (Operand& source : instruction.sources) {
      if (source.is_temp()) source.bits = names[source.temp()];
    }
  });
}

size_t source_index(const Block& block, Bank bank, BlockIndex predecessor) {
  // A binary search works because predecessors are linked in block order, with a loop's back edge last.
  const std::vector<BlockIndex>& all = block.edges[bank].predecessors;
  return static_cast<size_t>(std::ranges::lower_bound(all, predecessor) - all.begin());
}

std::string print(const Program& program, const std::function<std::string(const Instruction&)>& name_of) {
  constexpr std::array<std::string_view, 8> kKindNames = {"", "", "start", "phi", "copy", "move", "spill", "reload"};
  std::string text;
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    text += fmt::format("block {}: linear from {}, logical from {}\n", index, block.edges.scalar.predecessors,
                        block.edges.vector.predecessors);
    for (const std::vector<Instruction>* list : {&block.spilled_phis, &block.phis, &block.instructions}) {
      for (const Instruction& instruction : *list) {
        const std::string_view kind = kKindNames[static_cast<size_t>(instruction.kind)];
        const bool has_slot = list == &block.spilled_phis || instruction.kind >= Instruction::Kind::spill;
        text += fmt::format("  {}{}{} {}{}\n", text_of(instruction.results), instruction.results.empty() ? "" : " = ",
                            kind.empty() ? name_of(instruction) : kind, text_of(instruction.sources),
                            has_slot ? fmt::format(" in slot {}", instruction.detail) : "");
      }
    }
  }
  return text;
}

}  // namespace lanewise::machine
