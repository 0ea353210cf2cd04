// The flow graph does not say whether a block that ends in `break` was written inside its loop, but that decides which
// lanes run it together. clang lays blocks out in source order, and its names for them mark where each loop ends.

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "frontend/clang/writer.h"

namespace lanewise::clang {
namespace {

// Each loop statement has one block named `opening`. An endless loop has no block named `closing`.
struct Statement {
  std::string_view opening;
  std::string_view closing;
};
constexpr auto kStatements =
    std::to_array<Statement>({{"for.cond", "for.end"}, {"while.body", "while.end"}, {"do.body", "do.end"}});

bool is_named(const llvm::BasicBlock& block, std::string_view name) {
  return std::string_view(block.getName().rtrim("0123456789")) == name;
}

// Returns null if control never comes back to the header.
const llvm::BasicBlock* last_latch(const llvm::BasicBlock& header, const llvm::DominatorTree& dominators) {
  const llvm::BasicBlock* last = nullptr;
  for (const llvm::BasicBlock* from : llvm::predecessors(&header)) {
    if (dominators.dominates(&header, from) && (last == nullptr || from->getNumber() > last->getNumber())) last = from;
  }
  return last;
}

// Only `return` and `goto` leave an endless loop, so it lasts until a label, whose name has no dot, or the end of the
// function.
const llvm::BasicBlock* end_of_endless(const llvm::BasicBlock& header, const llvm::BasicBlock& latch,
                                       const llvm::DominatorTree& dominators) {
  const llvm::BasicBlock* block = latch.getNextNode();
  while (block != nullptr && block->getName().contains('.') && dominators.dominates(&header, block)) {
    block = block->getNextNode();
  }
  return block;
}

const llvm::BasicBlock* add_unreachable_block(llvm::Function& function) {
  llvm::BasicBlock* block = llvm::BasicBlock::Create(function.getContext(), "", &function);
  llvm::IRBuilder<>(block).CreateUnreachable();
  return block;
}

}  // namespace

llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> find_loop_exits(llvm::Function& function) {
  function.renumberBlocks();
  const llvm::DominatorTree dominators(function);
  struct Open {
    const llvm::BasicBlock* header;
    std::string_view closing;
  };
  std::vector<Open> open;
  std::vector<Open> endless;
  const llvm::BasicBlock* test = nullptr;  // the test of a `while` whose body is yet to come
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> exits;
  for (const llvm::BasicBlock& block : function) {
    if (is_named(block, "while.cond")) test = &block;
    for (const Statement& statement : kStatements) {
      if (is_named(block, statement.opening)) {
        open.push_back({test != nullptr && statement.opening == "while.body" ? std::exchange(test, nullptr) : &block,
                        statement.closing});
      }
      if (!is_named(block, statement.closing)) continue;
      const auto is_closed = [&](const Open& loop) {
        return loop.closing == statement.closing && dominators.dominates(loop.header, &block);
      };
      const auto closed = std::ranges::find_if(open.rbegin(), open.rend(), is_closed);
      if (closed == open.rend()) continue;
      if (last_latch(*closed->header, dominators) != nullptr) exits[closed->header] = &block;
      endless.insert(endless.end(), closed.base(), open.end());
      open.erase(std::prev(closed.base()), open.end());
    }
  }
  for (const Open& loop : llvm::concat<Open>(endless, open)) {
    const llvm::BasicBlock* latch = last_latch(*loop.header, dominators);
    if (latch == nullptr) continue;
    const llvm::BasicBlock* end = end_of_endless(*loop.header, *latch, dominators);
    exits[loop.header] = end != nullptr ? end : add_unreachable_block(function);
  }
  return exits;
}

}  // namespace lanewise::clang
