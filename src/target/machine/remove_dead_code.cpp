// Before: SSA.
// After: each instruction has an effect or feeds one that does, and each phi chooses between two values or more.

#include <algorithm>

#include "target/machine/passes.h"

namespace lanewise::machine {
namespace {

// A phi whose only sources are one temporary and its own result can be replaced by that temporary.
std::optional<Temp> sole_source(const Instruction& phi, Partition& names) {
  std::optional<Temp> sole;
  for (const Operand& source : phi.sources) {
    if (!source.is_temp()) return std::nullopt;
    const Temp name = names[source.temp()];
    if (name == names[phi.result().temp()]) continue;
    if (sole.value_or(name) != name) return std::nullopt;
    sole = name;
  }
  return sole;
}

void bypass_trivial_phis(Program& program) {
  Partition names(program.temp_count());
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Block& block : program.blocks) {
      const auto bypass = [&](const Instruction& phi) {
        const std::optional<Temp> sole = sole_source(phi, names);
        if (sole) names.unite(*sole, phi.result().temp());
        return sole.has_value();
      };
      has_changed |= std::erase_if(block.phis, bypass) != 0;
    }
  }
  program.rename_sources(names);
}

}  // namespace

void remove_dead_code(Program& program) {
  bypass_trivial_phis(program);

  // An instruction's number is its index in `all`. The loop at the end visits the instructions in the same order.
  std::vector<const Instruction*> all;
  std::vector<size_t> definitions(program.temp_count());
  std::vector<size_t> wanted;
  program.for_each_instruction([&](const Instruction& instruction) {
    for (const Operand& result : instruction.results) {
      if (result.is_temp()) definitions[result.temp()] = all.size();
    }
    if (instruction.effects.is_pinned || instruction.effects.writes != 0) wanted.push_back(all.size());
    all.push_back(&instruction);
  });

  std::vector<bool> is_needed(all.size());
  while (!wanted.empty()) {
    const size_t index = wanted.back();
    wanted.pop_back();
    if (is_needed[index]) continue;
    is_needed[index] = true;
    if (all[index]->effects.is_glued) wanted.push_back(index - 1);
    for (const Operand& source : all[index]->sources) {
      if (source.is_temp()) wanted.push_back(definitions[source.temp()]);
    }
  }

  size_t index = 0;
  for (Block& block : program.blocks) {
    for (std::vector<Instruction>* list : {&block.phis, &block.instructions}) {
      size_t kept = 0;
      for (const Instruction& instruction : *list) {
        if (is_needed[index++]) (*list)[kept++] = instruction;
      }
      list->resize(kept);
    }
  }
}

}  // namespace lanewise::machine
