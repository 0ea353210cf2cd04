// Builds, generates and evaluates machine programs for the tests. The evaluator shares no code with the passes.
#pragma once

#include "target/machine/passes.h"

namespace lanewise::machine {

using Kind = Instruction::Kind;
using Operands = std::vector<Operand>;

// Builds a program by appending to its last block. Each native instruction has an opcode of its own.
class Builder {
 public:
  Builder() { program.blocks.emplace_back(); }

  BlockIndex current() const { return static_cast<BlockIndex>(program.blocks.size() - 1); }
  BlockIndex add_block(const std::vector<BlockIndex>& linear_from, const std::vector<BlockIndex>& logical_from);
  BlockIndex add_block(const std::vector<BlockIndex>& from) { return add_block(from, from); }
  // Ends a loop. The current block then either branches back to the header, or goes on to a new block.
  void close_loop(BlockIndex header);

  Instruction& emit(const Operands& results, const Operands& sources);
  Operand define(RegisterClass register_class, const Operands& sources = {});
  Operand copy(RegisterClass register_class, Operand source);
  // In a loop's header, the second source is set later, by `carry`.
  Operand phi(RegisterClass register_class, Operand first, Operand second = {});
  void carry(BlockIndex header, Operand phi, Operand value);

  Program program;

 private:
  uint16_t opcodes_ = 0;
};

// The program has loops, and both uniform and divergent branches, with tuples of up to four registers, pairs, constants
// and early clobbers.
Program random_program(uint32_t seed);

// `evaluate` follows a random path through one bank's graph, and lists the values that each native instruction reads
// from that bank. An allocated program keeps its values in registers, where its phis do nothing.
enum class Storage : uint8_t { temporaries, registers };
std::vector<uint32_t> evaluate(const Program& program, Bank bank, Storage storage, uint32_t path_seed);

PerBank<RegisterFile> files_of(const Pressure& sizes);
std::vector<Instruction*> all_of_kind(Program& program, Kind kind);
std::string text_of(const Program& program);

}  // namespace lanewise::machine
