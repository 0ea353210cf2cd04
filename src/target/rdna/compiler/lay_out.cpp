// Before: blocks as selection made them, many of them empty now that their moves have been coalesced.
// After: Code without needless branches or dead writes to EXEC. A branch is needless if an empty block or a
// fall-through makes it so, or if it skips only a few instructions that are harmless with no lanes active.

#include <algorithm>

#include "target/rdna/compiler/passes.h"

namespace lanewise::rdna {
namespace {

using enum Opcode;

// A branch that skips code when no lane is active is dropped if it skips at most this many instructions, since the
// branch costs about as much as running them.
constexpr size_t kMostUnskipped = 10;
// The search for a reader of EXEC gives up after this many blocks, and takes EXEC to be live.
constexpr size_t kMostBlocksAhead = 10;

Opcode opposite(Opcode branch) {
  switch (branch) {
    case s_cbranch_scc0: return s_cbranch_scc1;
    case s_cbranch_scc1: return s_cbranch_scc0;
    case s_cbranch_execz: return s_cbranch_execnz;
    default: return s_cbranch_execz;
  }
}

bool names_exec(const Operand& operand) { return operand == Register::exec || operand == Register::exec_hi; }

bool reads_exec(const Instruction& instruction) {
  const Format format = info(instruction.opcode).format;
  return (!is_salu(format) && format != Format::smem && format != Format::sopp) ||
         has(instruction.opcode, Trait::writes_exec) || std::ranges::any_of(instruction.sources, names_exec);
}

// Tells whether the instruction may safely run when no lane is active. A scalar load may not, because its address may
// then be garbage.
bool is_harmless_without_lanes(const Instruction& instruction) {
  const Format format = info(instruction.opcode).format;
  return format != Format::smem && format != Format::sopp && format != Format::sopk;
}

// Turns lowered blocks into final code, and drops the branches and writes to EXEC that are not needed.
class Layout {
 public:
  Layout(std::vector<LoweredBlock> blocks, const Gpu& gpu) : blocks_(std::move(blocks)), gpu_(gpu) {}

  Code run() {
    // Dropping a write to EXEC can empty a block, and dropping a branch can show that a write is dead.
    for (int round = 0; round < 3; ++round) {
      bypass_empty_blocks();
      for (size_t at = order_.size(); at-- > 0;) {
        orient_branch(at);
        drop_short_skip(at);
        drop_dead_exec_writes(blocks_[order_[at]]);
      }
    }
    bypass_empty_blocks();
    return emit();
  }

 private:
  void bypass_empty_blocks() {
    // For each block, this finds the block that a jump to it should go to instead, by skipping empty blocks. One
    // backward sweep is enough, because an empty block leads either to a later block or to a loop's header.
    std::vector<BlockIndex> stand_ins(blocks_.size());
    for (auto index = static_cast<BlockIndex>(blocks_.size()); index-- > 0;) {
      const LoweredBlock& block = blocks_[index];
      const bool is_empty = block.instructions.empty() && !block.branch && index != 0;
      stand_ins[index] =
          !is_empty || !block.next ? index : (*block.next > index ? stand_ins[*block.next] : *block.next);
    }
    entries_.assign(blocks_.size(), 0);
    entries_[0] = 1;
    for (LoweredBlock& block : blocks_) {
      if (block.next) block.next = stand_ins[*block.next];
      block.target = stand_ins[block.target];
      if (block.target == block.next) block.branch.reset();
    }
    for (std::vector<BlockIndex> reached = {0}; !reached.empty();) {
      const LoweredBlock& block = blocks_[reached.back()];
      reached.pop_back();
      if (block.next && entries_[*block.next]++ == 0) reached.push_back(*block.next);
      if (block.branch && entries_[block.target]++ == 0) reached.push_back(block.target);
    }
    order_.clear();
    for (BlockIndex index = 0; index < blocks_.size(); ++index) {
      if (entries_[index] != 0) order_.push_back(index);
    }
  }

  bool falls_into(size_t at, std::optional<BlockIndex> successor) const {
    return at + 1 < order_.size() && order_[at + 1] == successor;
  }

  void orient_branch(size_t at) {
    LoweredBlock& block = blocks_[order_[at]];
    if (!block.branch || !block.next || !falls_into(at, block.target)) return;
    block.branch = opposite(*block.branch);
    std::swap(block.target, *block.next);
  }

  void drop_short_skip(size_t at) {
    LoweredBlock& block = blocks_[order_[at]];
    if (block.branch != s_cbranch_execz || !falls_into(at, block.next)) return;
    size_t skipped = 0;
    for (size_t inner = at + 1; order_[inner] != block.target; ++inner) {
      const LoweredBlock& passed = blocks_[order_[inner]];
      skipped += passed.instructions.size();
      if (passed.branch || !falls_into(inner, passed.next) || skipped > kMostUnskipped) return;
      if (!std::ranges::all_of(passed.instructions, is_harmless_without_lanes)) return;
    }
    block.branch.reset();
  }

  bool sets_all_of_exec(const Instruction& instruction) const {
    return instruction.results[0] == Register::exec &&
           size_of(info(instruction.opcode).results[0], gpu_) == gpu_.mask_size();
  }

  // Tells whether EXEC may be read after the block's end. It looks ahead only until a conditional branch.
  bool is_exec_live_after(const LoweredBlock& start) const {
    const LoweredBlock* block = &start;
    for (size_t steps = 0; steps < kMostBlocksAhead && !block->branch; ++steps) {
      if (!block->next) return false;
      block = &blocks_[*block->next];
      for (const Instruction& instruction : block->instructions) {
        if (reads_exec(instruction)) return true;
        if (sets_all_of_exec(instruction)) return false;
      }
    }
    return true;
  }

  void drop_dead_exec_writes(LoweredBlock& block) const {
    std::vector<Instruction>& list = block.instructions;
    if (!list.empty() && sets_all_of_exec(list.back()) && !is_exec_live_after(block)) list.pop_back();
  }

  // Appends the instruction to the list. If it only copies to EXEC a mask that the previous instruction computed, that
  // instruction is changed to write EXEC directly instead. This is safe because such a mask is not needed again.
  void append(std::vector<Instruction>& list, const Instruction& instruction) const {
    const bool restores = instruction.opcode == opcode_for(MaskOp::s_mov, gpu_) && sets_all_of_exec(instruction);
    const auto computes_it = [&](const Instruction& last) {
      return last.results[0] == instruction.sources[0] &&
             (last.opcode == opcode_for(MaskOp::s_and, gpu_) || last.opcode == opcode_for(MaskOp::s_andn2, gpu_));
    };
    if (restores && !list.empty() && computes_it(list.back())) {
      list.back().results[0] = Register::exec;
    } else {
      list.push_back(instruction);
    }
  }

  Code emit() {
    Code code;
    std::vector<int32_t> places(blocks_.size());
    bool continues = false;
    for (size_t at = 0; at < order_.size(); ++at) {
      orient_branch(at);
      const LoweredBlock& block = blocks_[order_[at]];
      if (!continues || entries_[order_[at]] > 1) code.blocks.emplace_back();
      places[order_[at]] = static_cast<int32_t>(code.blocks.size() - 1);
      std::vector<Instruction>& list = code.blocks.back();
      for (const Instruction& instruction : block.instructions) append(list, instruction);
      const auto jump = [&](Opcode opcode, BlockIndex to) {
        list.push_back({.opcode = opcode, .modifiers = {.immediate = static_cast<int32_t>(to)}});
      };
      if (block.branch) jump(*block.branch, block.target);
      if (!block.next) list.push_back({s_endpgm});
      if (block.next && !falls_into(at, block.next)) jump(s_branch, *block.next);
      continues = !block.branch && falls_into(at, block.next);
    }
    for (std::vector<Instruction>& list : code.blocks) {
      for (Instruction& instruction : list) {
        int32_t& target = instruction.modifiers.immediate;
        if (has(instruction.opcode, Trait::branches)) target = places[static_cast<size_t>(target)];
      }
    }
    return code;
  }

  std::vector<LoweredBlock> blocks_;
  const Gpu& gpu_;
  std::vector<BlockIndex> order_;  // the reachable blocks, in order
  std::vector<uint32_t> entries_;  // how many edges lead to each block
};

}  // namespace

Code lay_out(std::vector<LoweredBlock> blocks, const Gpu& gpu) { return Layout(std::move(blocks), gpu).run(); }

}  // namespace lanewise::rdna
