// Finds where each loop statement ends. The flow graph does not say whether a block that ends in `break` was written
// inside its loop, but that decides which lanes run it together.
//
// clang marks each branch back to a loop's header with `llvm.loop` metadata, and lays blocks out in source order. So a
// loop usually ends with its last such branch. But if that branch is a `continue`, the body may go on after it:
//
//   for (;;) { if (c) continue; A; break; } B;
//
// Only the lexical scopes of the debug information tell A from B. Lines and columns would not do, because all the code
// from a macro has the same ones.

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include "frontend/clang/writer.h"

namespace lanewise::clang {
namespace {

using llvm::BasicBlock;
using Scope = const llvm::DILocalScope*;

Scope scope_at(const llvm::DILocation* location) {
  return location != nullptr ? location->getScope()->getNonLexicalBlockFileScope() : nullptr;
}

// Returns null for the scope of the whole function.
Scope parent_of(Scope scope) {
  const auto* block = llvm::dyn_cast<llvm::DILexicalBlock>(scope);
  return block != nullptr ? block->getScope()->getNonLexicalBlockFileScope() : nullptr;
}

// Maps each scope to the last block that has code from it, or from a scope within it.
llvm::DenseMap<Scope, BasicBlock*> find_last_blocks(llvm::Function& function) {
  llvm::DenseMap<Scope, BasicBlock*> last_blocks;
  for (BasicBlock& block : llvm::reverse(function)) {
    for (const llvm::Instruction& instruction : block) {
      Scope scope = scope_at(instruction.getDebugLoc());
      while (scope != nullptr && last_blocks.try_emplace(scope, &block).second) scope = parent_of(scope);
    }
  }
  return last_blocks;
}

// Maps each loop's header to the last branch back to it.
llvm::MapVector<const BasicBlock*, llvm::Instruction*> find_back_edges(llvm::Function& function) {
  llvm::MapVector<const BasicBlock*, llvm::Instruction*> back_edges;
  for (BasicBlock& block : function) {
    llvm::Instruction* branch = block.getTerminator();
    // The test of a `do` loop is the only back edge with two successors, and its first is the header.
    if (branch->hasMetadata(llvm::LLVMContext::MD_loop)) back_edges[branch->getSuccessor(0)] = branch;
  }
  return back_edges;
}

// Returns the scope of the loop's body, or null if the branch is not a statement within that scope.
Scope body_around(const llvm::Instruction& back_edge) {
  if (back_edge.getNumSuccessors() > 1) return nullptr;
  // The metadata's first operand is itself, and the second is the place where the loop statement starts.
  const llvm::MDNode& loop = *back_edge.getMetadata(llvm::LLVMContext::MD_loop);
  const Scope outer =
      loop.getNumOperands() > 1 ? scope_at(llvm::dyn_cast<llvm::DILocation>(loop.getOperand(1))) : nullptr;
  Scope scope = outer != nullptr ? scope_at(back_edge.getDebugLoc()) : nullptr;
  while (scope != nullptr && parent_of(scope) != outer) scope = parent_of(scope);
  return scope;
}

}  // namespace

llvm::DenseMap<const BasicBlock*, const BasicBlock*> find_loop_exits(llvm::Function& function) {
  const llvm::DenseMap<Scope, BasicBlock*> last_blocks = find_last_blocks(function);
  llvm::DenseMap<const BasicBlock*, const BasicBlock*> exits;
  llvm::DenseSet<const BasicBlock*> taken;
  for (const auto& [header, back_edge] : find_back_edges(function)) {
    BasicBlock* exit = last_blocks.lookup_or(body_around(*back_edge), back_edge->getParent())->getNextNode();
    // SPIR-V needs a merge block for each loop, and lets no two loops share one.
    if (exit == nullptr || !taken.insert(exit).second) {
      exit = BasicBlock::Create(function.getContext(), "", &function, exit);
      llvm::IRBuilder<>(exit).CreateUnreachable();
      taken.insert(exit);
    }
    exits[header] = exit;
  }
  return exits;
}

}  // namespace lanewise::clang
