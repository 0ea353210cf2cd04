// Machine SSA, which the GPU back ends share. README.md explains the two control-flow graphs.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "support/arena.h"
#include "support/partition.h"

namespace lanewise::machine {

// A scalar register belongs to the whole wave, and its values flow along the linear graph, which has the paths that the
// wave takes. A vector register has a part for each lane, and its values flow along the logical graph, which has the
// paths that one lane takes.
enum class Bank : uint8_t { scalar, vector };
inline constexpr std::array kBanks = {Bank::scalar, Bank::vector};

template <class T>
struct PerBank {
  T scalar{};
  T vector{};

  T& operator[](Bank bank) { return bank == Bank::scalar ? scalar : vector; }
  const T& operator[](Bank bank) const { return bank == Bank::scalar ? scalar : vector; }
};

using Pressure = PerBank<uint32_t>;

// Says which bank a temporary lives in, and how many consecutive registers it takes.
struct RegisterClass {
  Bank bank = Bank::scalar;
  uint8_t size = 1;
};

using Temp = uint32_t;
using Register = uint16_t;  // within a bank
using BlockIndex = uint32_t;
inline constexpr uint32_t kMostRegisters = 512;
inline constexpr uint32_t kLargestTuple = 64;  // in registers

// A source or a result.
struct Operand {
  // A physical register is one that the allocator does not manage.
  enum class Kind : uint8_t { none, temp, constant, physical };
  // Says whether the allocator is free to choose an operand's register, is given a hint, or has no choice.
  enum class Placement : uint8_t { anywhere, preferred, fixed };

  uint64_t bits = 0;  // a constant's value, or a temporary's number
  Register reg = 0;   // the allocated register; before allocation, the one that `placement` asks for
  Kind kind = Kind::none;
  Bank bank = Bank::scalar;
  uint8_t size = 1;
  Placement placement = Placement::anywhere;
  bool is_joined = false;  // forms a tuple with the previous operand, and lies in the next register
  bool is_last = false;    // nothing needs its value after this instruction

  static Operand constant(uint64_t bits) { return {.bits = bits, .kind = Kind::constant}; }
  static constexpr Operand physical(Register reg) { return {.reg = reg, .kind = Kind::physical}; }

  bool is_temp() const { return kind == Kind::temp; }
  bool is_constant() const { return kind == Kind::constant; }
  bool is_in(Bank wanted) const { return is_temp() && bank == wanted; }
  Temp temp() const { return static_cast<Temp>(bits); }
  Operand at(uint32_t place) const {
    Operand moved = *this;
    moved.reg = static_cast<Register>(place);
    return moved;
  }
  // Returns a copy of this operand that asks the allocator for register `place`, as a hint or a requirement according
  // to `how`.
  Operand placed(Placement how, uint32_t place) const {
    Operand moved = at(place);
    moved.placement = how;
    return moved;
  }
  bool has_value_of(const Operand& other) const {
    return kind == other.kind && (kind == Kind::physical ? reg == other.reg : bits == other.bits);
  }
};

using Tuple = std::span<Operand>;

// Calls `action` with each tuple, which is a run of temporaries that `is_joined` links. A temporary that is joined to
// no other is a tuple of one.
void for_each_tuple(std::span<Operand> operands, const std::invocable<Tuple> auto& action) {
  for (size_t begin = 0, end = 0; begin < operands.size(); begin = end) {
    for (end = begin + 1; end < operands.size() && operands[end].is_joined;) ++end;
    if (operands[begin].is_temp()) action(operands.subspan(begin, end - begin));
  }
}

// Describes what an instruction does besides computing its results, which limits how it may be moved.
struct Effects {
  // These masks have a bit for each kind of memory or other state, as the target numbers them. Reading state that never
  // changes needs no bit.
  uint8_t reads = 0;
  uint8_t writes = 0;
  uint16_t latency = 0;    // the cycles until a load's result arrives; 0 for other instructions
  bool is_pinned = false;  // it is never removed, and nothing moves past it
  // A glued instruction reads a flag that the previous instruction set, so the two must stay together. Only moves and
  // spills, which preserve the flag, may come between them.
  bool is_glued = false;
  bool clobbers_early = false;        // it writes a result before it has read all its sources
  bool has_distinct_sources = false;  // no two of its sources may share a register
};

// Holds one machine instruction in the form that scheduling, spilling and allocation use for every GPU.
struct Instruction {
  enum class Kind : uint8_t {
    native,
    macro,   // the target expands it once registers are known
    start,   // defines the values that the hardware puts in registers at launch
    phi,     // has a source for each predecessor in its bank's graph
    copy,    // copies one temporary or constant to a new temporary
    move,    // a parallel copy between registers, which the allocator inserts
    spill,   // stores its source in the slot that `detail` names
    reload,  // defines its temporary again, with the same value
  };

  Kind kind = Kind::native;
  uint16_t opcode = 0;
  uint32_t detail = 0;  // a spill slot; for a native instruction or a macro, whatever the target chooses
  Effects effects;
  std::span<Operand> results;
  std::span<Operand> sources;
  Pressure demand;  // how many registers are needed while it runs

  Operand& result() const { return results[0]; }
};

// Holds a block's neighbours in one control-flow graph.
struct Edges {
  std::vector<BlockIndex> predecessors;
  std::vector<BlockIndex> successors;
};

// Blocks are in program order, so only a loop's one back edge leads to an earlier one. No edge is critical.
struct Block {
  std::vector<Instruction> phis;
  std::vector<Instruction> spilled_phis;  // phis whose result and sources share the slot that `detail` names
  std::vector<Instruction> instructions;
  PerBank<Edges> edges;
  uint16_t branch = 0;              // if there are two linear successors, the opcode that branches to the second
  std::optional<BlockIndex> latch;  // if this is a loop's header, the loop's last block
};

// Holds a GPU kernel as blocks of machine instructions, with the register class of each temporary.
class Program {
 public:
  std::vector<Block> blocks;

  size_t temp_count() const { return classes_.size(); }
  RegisterClass class_of(Temp temp) const { return classes_[temp]; }
  Operand operand(Temp temp) const {
    return {.bits = temp, .kind = Operand::Kind::temp, .bank = classes_[temp].bank, .size = classes_[temp].size};
  }
  Operand add_temp(RegisterClass register_class);

  // The operands are copied into storage that lasts as long as the program.
  Instruction make(Instruction::Kind kind, std::span<const Operand> results, std::span<const Operand> sources);
  Instruction make_copy(Operand result, Operand source) {
    return make(Instruction::Kind::copy, {&result, 1}, {&source, 1});
  }
  void add_phi(BlockIndex block, Operand result, std::span<const Operand> sources);
  // Adds the instruction that defines the values that the hardware puts in registers at launch. Each input must have a
  // fixed placement.
  void add_start(std::span<const Operand> inputs);
  void link(Bank bank, BlockIndex from, BlockIndex to);
  // Replaces each source temporary by the representative of its set in `names`.
  void rename_sources(Partition& names);

  // This visits each block's phis too, before its other instructions.
  void for_each_instruction(const std::invocable<Instruction&> auto& action) {
    for (Block& block : blocks) {
      for (Instruction& phi : block.phis) action(phi);
      for (Instruction& instruction : block.instructions) action(instruction);
    }
  }

 private:
  std::vector<RegisterClass> classes_;
  Arena operands_;
};

// Returns the index of the source that comes from `predecessor` in each of the block's phis of this bank.
size_t source_index(const Block& block, Bank bank, BlockIndex predecessor);

// Returns a listing for people to read. `name_of` supplies the names of native instructions and macros.
std::string print(const Program& program, const std::function<std::string(const Instruction&)>& name_of);

}  // namespace lanewise::machine
