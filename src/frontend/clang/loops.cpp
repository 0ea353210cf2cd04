// The flow graph does not say whether a block that ends in `break` was written inside its loop, but that decides which
// lanes run it together. clang lays blocks out in source order, and its names for them mark where each loop ends.

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include "frontend/clang/writer.h"

namespace lanewise::clang {
namespace {

// Each loop statement has one block of the first name. An endless one has none of the last.
struct Statement {
  std::string_view opening;
  std::string_view closing;
};
constexpr auto kStatements =
    std::to_array<Statement>({{"for.cond", "for.end"}, {"while.body", "while.end"}, {"do.body", "do.end"}});

bool is_named(const llvm::BasicBlock& block, std::string_view name) {
  return std::string_view(block.getName().rtrim("0123456789")) == name;
}

}  // namespace

llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> find_loop_exits(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  struct Open {
    const llvm::BasicBlock* header;
    std::string_view closing;
  };
  std::vector<Open> open;
  const llvm::BasicBlock* test = nullptr;  // of a `while` whose body is yet to come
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
      const auto repeats = [&](const llvm::BasicBlock* from) { return dominators.dominates(closed->header, from); };
      if (llvm::any_of(llvm::predecessors(closed->header), repeats)) exits[closed->header] = &block;
      open.erase(std::prev(closed.base()), open.end());
    }
  }
  return exits;
}

}  // namespace lanewise::clang
