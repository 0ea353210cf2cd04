#pragma once

#include "target/cpu/gang.h"

namespace lanewise::cpu {

// Emits the loops around a gang's code, which run over the workgroups and over the gangs of each.
//
// With barriers, a gang's code is a coroutine. It runs to its next barrier, notes where to resume, and the next gang
// takes its turn; rounds go on until all have finished.
class Schedule {
 public:
  // Says when a suspended gang resumes: once all gangs reach the barrier, or once the others have had a turn.
  enum class Until : uint8_t { all_arrive, next_turn };

  // The constructor leaves the builder where a gang's code starts.
  Schedule(Gang& gang, const Module& module);
  // Closes the loops at the place where a gang's code ends, and cleans up the function. Returns the bytes of scratch
  // memory that the kernel needs.
  uint64_t finish();

  void suspend(Until until);

  Code arguments() const { return function_.getArg(0); }
  Code workgroup_id(uint32_t axis) const { return axis == 0 ? Code{x_} : function_.getArg(3 + axis); }
  Code first_invocation() const { return first_invocation_; }
  Code address_of(uint32_t variable);  // the variable must not be a constant
  // Code that is inserted before this instruction runs once for each workgroup.
  llvm::Instruction* end_of_prologue() const { return end_of_prologue_; }

 private:
  // Records a point at which a gang stops, and the number by which it is resumed there.
  struct Suspension {
    llvm::BranchInst* branch;  // goes straight to the resume block until cut_at_suspensions()
    uint32_t state;
  };

  Code scratch() const { return function_.getArg(1); }
  Code state_of(Code gang);
  void begin_turn();
  void end_turn();
  uint64_t cut_at_suspensions();

  Gang& gang_;
  llvm::IRBuilder<>& ir_;
  llvm::Function& function_;
  const Module& module_;
  VariableLayout layout_;
  uint64_t states_offset_;  // scratch memory has shared memory, each gang's state, then each gang's frame
  uint64_t frames_offset_;

  llvm::BasicBlock* workgroup_ = nullptr;
  llvm::BasicBlock* round_ = nullptr;
  llvm::BasicBlock* turn_ = nullptr;
  llvm::BasicBlock* turn_over_ = nullptr;
  llvm::Instruction* end_of_prologue_ = nullptr;
  llvm::PHINode* x_ = nullptr;
  llvm::PHINode* index_ = nullptr;  // of the gang
  Code first_invocation_ = nullptr;
  Code frame_ = nullptr;  // a gang's private memory, then what it keeps while suspended
  llvm::BinaryOperator* frame_offset_ = nullptr;

  llvm::SwitchInst* resume_ = nullptr;
  llvm::AllocaInst* states_seen_ = nullptr;  // the OR of the gangs' states in this round
  Code states_seen_before_ = nullptr;
  std::vector<Suspension> suspensions_;
};

}  // namespace lanewise::cpu
