#include "target/cpu/cleanup.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "target/cpu/backend.h"

namespace lanewise::cpu {
namespace {

constexpr uint64_t kLongestBlock = 2000;
constexpr unsigned kMostCopies = 8;

llvm::Instruction* place_of(const llvm::Use& use) {
  auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : user;
}

// If the instruction is a splat, returns its scalar, which is cheaper to keep than the vector.
llvm::Value* repeated_scalar(llvm::Instruction& instruction) {
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
  if (shuffle == nullptr || !llvm::all_of(shuffle->getShuffleMask(), [](int source) { return source == 0; }))
    return nullptr;
  const auto* insert = llvm::dyn_cast<llvm::InsertElementInst>(shuffle->getOperand(0));
  return insert != nullptr ? insert->getOperand(1) : nullptr;
}

void merge_repeats(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::TargetLibraryAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  llvm::EarlyCSEPass().run(function, analyses);
}

// Returns whether the block is a slow path, which Gang::either (see gang.h) makes for its `otherwise` code.
bool is_unlikely(const llvm::BasicBlock& block) {
  const llvm::BasicBlock* before = block.getSinglePredecessor();
  return before != nullptr && before->getTerminator()->hasMetadata(llvm::LLVMContext::MD_prof) &&
         before->getTerminator()->getSuccessor(1) == &block;
}

// If only a few slow-path blocks use the instruction, replaces it by a copy in each, so that the fast path does not
// compute it. Returns whether it did so.
bool copy_into_unlikely_users(llvm::Instruction& instruction) {
  llvm::SmallMapVector<llvm::BasicBlock*, llvm::SmallVector<llvm::Use*, 2>, kMostCopies> users;
  for (llvm::Use& use : instruction.uses()) {
    llvm::BasicBlock* block = place_of(use)->getParent();
    users[block].push_back(&use);
    if (block == instruction.getParent() || !is_unlikely(*block) || users.size() > kMostCopies) return false;
  }
  for (const auto& [block, uses] : users) {
    llvm::Instruction* copy = instruction.clone();
    copy->insertBefore(block->getFirstInsertionPt());
    for (llvm::Use* use : uses) use->set(copy);
  }
  instruction.eraseFromParent();
  return true;
}

// Moves each computation down to where its uses begin, but never into a loop.
void sink(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::BasicBlock* block : llvm::post_order(&function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(*block))) {
      const bool is_fixed = instruction.mayReadOrWriteMemory() || instruction.use_empty() ||
                            llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction);
      if (is_fixed) continue;
      const auto is_in_same_loop = [&](const llvm::Use& use) {
        return loops.getLoopFor(place_of(use)->getParent()) == loops.getLoopFor(block);
      };
      if (llvm::all_of(instruction.uses(), is_in_same_loop) && copy_into_unlikely_users(instruction)) continue;
      llvm::BasicBlock* home = place_of(*instruction.use_begin())->getParent();
      for (const llvm::Use& use : instruction.uses()) {
        home = dominators.findNearestCommonDominator(home, place_of(use)->getParent());
      }
      while (home != block && loops.getLoopFor(home) != loops.getLoopFor(block)) {
        home = dominators.getNode(home)->getIDom()->getBlock();
      }
      if (home != block) instruction.moveBefore(home->getFirstInsertionPt());
    }
  }
}

// Estimates how many machine instructions this becomes, as one for each register of its widest value.
uint64_t length_of(const llvm::Instruction& instruction, uint32_t register_bytes) {
  uint64_t widest = 1;
  const auto measure = [&](llvm::Type* type) {
    if (type->isVectorTy()) widest = std::max<uint64_t>(widest, instruction.getDataLayout().getTypeStoreSize(type));
  };
  measure(instruction.getType());
  for (const llvm::Value* operand : instruction.operands()) measure(operand->getType());
  return llvm::divideCeil(widest, register_bytes);
}

}  // namespace

void promote_allocas(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) variables.push_back(variable);
  }
  // PromoteMemToReg would search the rest of the function for each variable. SSAUpdater looks only between a store and
  // its loads.
  llvm::SSAUpdater updater;
  for (llvm::AllocaInst* variable : variables) {
    llvm::SmallVector<llvm::Instruction*> accesses;
    for (llvm::User* user : variable->users()) accesses.push_back(llvm::cast<llvm::Instruction>(user));
    llvm::LoadAndStorePromoter(accesses, updater).run(accesses);
    variable->eraseFromParent();
  }
}

void remove_dead_code(llvm::Function& function, llvm::Value* kept) {
  llvm::DenseSet<llvm::Value*> live;
  std::vector<llvm::Instruction*> pending;
  const auto mark = [&](llvm::Value* value) {
    auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(value);
    if (instruction != nullptr && live.insert(value).second) pending.push_back(instruction);
  };
  std::vector<llvm::Instruction*> all;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      all.push_back(&instruction);
      if (instruction.isTerminator() || instruction.mayHaveSideEffects()) mark(&instruction);
    }
  }
  mark(kept);
  while (!pending.empty()) {
    llvm::Instruction* instruction = pending.back();
    pending.pop_back();
    for (llvm::Value* operand : instruction->operands()) mark(operand);
  }
  std::erase_if(all, [&](llvm::Instruction* instruction) { return live.contains(instruction); });
  for (llvm::Instruction* dead : all) dead->dropAllReferences();
  for (llvm::Instruction* dead : all) dead->eraseFromParent();
}

void close_loops(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

uint64_t keep_in_frame(llvm::Function& function, llvm::Value* frame, uint64_t offset) {
  const llvm::DominatorTree dominators(function);
  llvm::IRBuilder<> ir(function.getContext());
  std::vector<llvm::Instruction*> definitions;
  for (llvm::BasicBlock* block : llvm::post_order(&function)) {
    for (llvm::Instruction& instruction : llvm::reverse(*block)) definitions.push_back(&instruction);
  }
  for (llvm::Instruction* definition : definitions) {
    llvm::SmallVector<llvm::Use*> cut_off;
    for (llvm::Use& use : definition->uses()) {
      if (!dominators.dominates(definition, use)) cut_off.push_back(&use);
    }
    if (cut_off.empty()) continue;
    llvm::Type* type = definition->getType();
    llvm::Value* scalar = repeated_scalar(*definition);
    llvm::Value* kept = scalar != nullptr ? scalar : definition;
    const uint64_t size = function.getDataLayout().getTypeStoreSize(kept->getType());
    const llvm::Align alignment(std::min<uint64_t>(llvm::PowerOf2Ceil(size), kScratchAlignment));
    offset = llvm::alignTo(offset, alignment);
    const auto slot = [&] { return ir.CreatePtrAdd(frame, ir.getInt64(offset)); };
    llvm::BasicBlock* block = definition->getParent();
    ir.SetInsertPoint(
        block, llvm::isa<llvm::PHINode>(definition) ? block->getFirstNonPHIIt() : std::next(definition->getIterator()));
    ir.CreateAlignedStore(kept, slot(), alignment);
    for (llvm::Use* use : cut_off) {
      ir.SetInsertPoint(place_of(*use));
      llvm::Value* loaded = ir.CreateAlignedLoad(kept->getType(), slot(), alignment);
      use->set(scalar != nullptr ? ir.CreateVectorSplat(llvm::cast<llvm::VectorType>(type)->getElementCount(), loaded)
                                 : loaded);
    }
    offset += size;
  }
  return offset;
}

void tidy(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) llvm::ConstantFoldTerminator(&block);
  llvm::EliminateUnreachableBlocks(function);
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) llvm::MergeBlockIntoPredecessor(&block);
  merge_repeats(function);
  remove_dead_code(function, nullptr);
  sink(function);
}

void cut_long_blocks(llvm::Function& function, uint32_t register_bytes) {
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : function) {
    uint64_t length = 0;
    for (llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      length += length_of(instruction, register_bytes);
      if (length <= kLongestBlock || instruction.isTerminator()) continue;
      cuts.push_back(&instruction);
      length = 0;
    }
  }
  // Taking the address of each new block stops LLVM from merging it back into the block before it.
  for (llvm::Instruction* cut : llvm::reverse(cuts)) llvm::BlockAddress::get(cut->getParent()->splitBasicBlock(cut));
}

}  // namespace lanewise::cpu
