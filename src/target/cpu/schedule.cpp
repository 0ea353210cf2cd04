#include "target/cpu/schedule.h"

#include "support/bits.h"
#include "support/error.h"
#include "target/cpu/backend.h"
#include "target/cpu/cleanup.h"

namespace lanewise::cpu {
namespace {

// Each gang has a state word that says where it resumes. The word is kFinished, or kUnfinished for a gang that has yet
// to start. A suspended gang's word has kUnfinished, perhaps kPaused, and the suspension's number above these flags.
constexpr uint32_t kFinished = 0;
constexpr uint32_t kUnfinished = 1;  // by itself, it means that the gang has not started
constexpr uint32_t kPaused = 2;
constexpr uint32_t kFlagBits = 2;

uint64_t aligned(uint64_t size) { return align_up<uint64_t>(size, kScratchAlignment); }

}  // namespace

Schedule::Schedule(Gang& gang, const Module& module)
    : gang_(gang),
      ir_(gang.ir),
      function_(*gang.ir.GetInsertBlock()->getParent()),
      module_(module),
      layout_(module),
      states_offset_(aligned(layout_.size(Space::shared))),
      frames_offset_(states_offset_ + aligned(gang.plan.gangs * sizeof(uint32_t))),
      workgroup_(gang.new_block("workgroup")),
      round_(gang.new_block("round")),
      turn_(gang.new_block("turn")),
      turn_over_(gang.new_block("turn_over")),
      states_seen_(gang.new_variable(ir_.getInt32Ty())) {
  ir_.CreateBr(workgroup_);
  ir_.SetInsertPoint(workgroup_);
  x_ = ir_.CreatePHI(ir_.getInt32Ty(), 2, "x");
  x_->addIncoming(function_.getArg(2), &function_.getEntryBlock());
  if (gang.plan.suspends) {
    ir_.CreateAlignedStore(gang.splat(ir_.getInt32(kUnfinished), gang.plan.gangs), state_of(ir_.getInt32(0)),
                           llvm::Align(kScratchAlignment));
  }
  ir_.CreateStore(ir_.getInt32(kFinished), states_seen_);
  end_of_prologue_ = ir_.CreateBr(round_);

  ir_.SetInsertPoint(round_);
  states_seen_before_ = gang.read(states_seen_);
  ir_.CreateStore(ir_.getInt32(kFinished), states_seen_);
  ir_.CreateBr(turn_);
  begin_turn();
}

Code Schedule::state_of(Code gang) {
  return ir_.CreateGEP(ir_.getInt32Ty(), ir_.CreatePtrAdd(scratch(), ir_.getInt64(states_offset_)), gang);
}

void Schedule::begin_turn() {
  ir_.SetInsertPoint(turn_);
  index_ = ir_.CreatePHI(ir_.getInt32Ty(), 2, "gang");
  index_->addIncoming(ir_.getInt32(0), round_);
  Code index = gang_.plan.gangs > 1 ? static_cast<Code>(index_) : ir_.getInt32(0);
  first_invocation_ = ir_.CreateMul(index, ir_.getInt32(gang_.width), "", true, true);
  frame_ = ir_.CreatePtrAdd(scratch(), ir_.getInt64(frames_offset_));
  llvm::BasicBlock* start = gang_.new_block("start");
  if (gang_.plan.suspends) {
    // Each gang has a frame in scratch memory, at its index times the frame size. cut_at_suspensions() fills in that
    // size later. Until then, an argument stands in for it, so that the product is not folded.
    frame_offset_ = ir_.Insert(llvm::BinaryOperator::CreateNSWMul(index, function_.getArg(2)));
    frame_ = ir_.CreatePtrAdd(frame_, frame_offset_);
    Code state = ir_.CreateLoad(ir_.getInt32Ty(), state_of(index));
    if (gang_.plan.polls) {
      // If any gang paused in the last round, it has yet to reach the barrier, so the gangs at the barrier skip their
      // turn.
      Code waits = ir_.CreateAnd(ir_.CreateAnd(states_seen_before_, ir_.CreateNot(state)), kPaused);
      state = ir_.CreateSelect(ir_.CreateIsNull(waits), state, ir_.getInt32(kFinished));
    }
    resume_ = ir_.CreateSwitch(state, turn_over_);
    resume_->addCase(ir_.getInt32(kUnfinished), start);
  } else {
    ir_.CreateBr(start);
  }
  ir_.SetInsertPoint(start);
  const uint32_t packed = gang_.plan.workgroups;
  const uint32_t invocations = module_.interface.invocations();
  if (invocations % gang_.width == 0 && packed == 1) return;
  Code present = ir_.getInt32(invocations);
  if (packed > 1) {
    Code left = ir_.CreateSub(function_.getArg(3), x_);
    present = ir_.CreateMul(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, left, ir_.getInt32(packed)),
                            ir_.getInt32(invocations / packed));
  }
  if (packed > 1 && gang_.plan.gangs > 1) {
    // The code of a gang needs an active lane, and the last of the merged workgroups may leave whole gangs empty.
    llvm::BasicBlock* has_work = gang_.new_block("has_work");
    ir_.CreateCondBr(ir_.CreateICmpULT(first_invocation_, present), has_work, turn_over_);
    ir_.SetInsertPoint(has_work);
  }
  Code remaining = gang_.splat(ir_.CreateSub(present, first_invocation_), gang_.width);
  gang_.mask = gang_.from_condition(ir_.CreateICmpSLT(Gang::steps(ir_.getInt32Ty(), 1, gang_.width), remaining));
}

Code Schedule::address_of(uint32_t variable) {
  const Variable& about = module_.variables[variable];
  const llvm::IRBuilderBase::InsertPointGuard guard(ir_);
  ir_.SetInsertPoint(turn_->getTerminator());
  const uint64_t offset = layout_.offset(variable);
  return about.space != Space::private_ ? ir_.CreatePtrAdd(scratch(), ir_.getInt64(offset))
                                        : ir_.CreatePtrAdd(frame_, ir_.getInt64(offset * gang_.width));
}

void Schedule::suspend(Until until) {
  if (!gang_.plan.suspends) return;
  const uint32_t flags = kUnfinished | (until == Until::next_turn ? kPaused : 0);
  llvm::BasicBlock* resumed = gang_.new_block("resume");
  suspensions_.push_back(
      {ir_.CreateBr(resumed), (static_cast<uint32_t>(suspensions_.size() + 1) << kFlagBits) | flags});
  ir_.SetInsertPoint(resumed);
}

void Schedule::end_turn() {
  if (gang_.plan.suspends) ir_.CreateStore(ir_.getInt32(kFinished), state_of(index_));
  ir_.CreateBr(turn_over_);
  turn_over_->moveAfter(ir_.GetInsertBlock());
  ir_.SetInsertPoint(turn_over_);
  if (gang_.plan.suspends) {
    Code state = ir_.CreateLoad(ir_.getInt32Ty(), state_of(index_));
    ir_.CreateStore(ir_.CreateOr(gang_.read(states_seen_), state), states_seen_);
  }
  const auto repeat_if = [&](Code condition, llvm::BasicBlock* again, const char* name) {
    llvm::BasicBlock* after = gang_.new_block(name);
    ir_.CreateCondBr(condition, again, after);
    ir_.SetInsertPoint(after);
  };
  const auto count_up_to = [&](llvm::PHINode* counter, uint32_t step, Code end, const char* name) {
    Code next = ir_.CreateNUWAdd(counter, ir_.getInt32(step));
    counter->addIncoming(next, ir_.GetInsertBlock());
    repeat_if(ir_.CreateICmpULT(next, end), counter->getParent(), name);
  };
  if (gang_.plan.gangs > 1) count_up_to(index_, 1, ir_.getInt32(gang_.plan.gangs), "round_over");
  if (gang_.plan.suspends) repeat_if(ir_.CreateIsNotNull(gang_.read(states_seen_)), round_, "workgroup_over");
  count_up_to(x_, gang_.plan.workgroups, function_.getArg(3), "done");
  ir_.CreateRetVoid();
}

uint64_t Schedule::cut_at_suspensions() {
  close_loops(function_);
  for (const auto& [branch, state] : suspensions_) {
    ir_.SetInsertPoint(branch);
    ir_.CreateStore(ir_.getInt32(state), state_of(index_));
    resume_->addCase(ir_.getInt32(state), branch->getSuccessor(0));
    branch->setSuccessor(0, turn_over_);
  }
  const uint64_t private_size = aligned(uint64_t{layout_.size(Space::private_)} * gang_.width);
  const uint64_t frame_size = aligned(keep_in_frame(function_, frame_, private_size));
  if (frame_size * gang_.plan.gangs > INT32_MAX) fail("{}: too many values are live across barriers", module_.name);
  frame_offset_->setOperand(1, ir_.getInt32(static_cast<uint32_t>(frame_size)));
  return frame_size * gang_.plan.gangs;
}

uint64_t Schedule::finish() {
  end_turn();
  promote_allocas(function_);
  remove_dead_code(function_, frame_);
  const uint64_t frames =
      gang_.plan.suspends ? cut_at_suspensions() : uint64_t{layout_.size(Space::private_)} * gang_.width;
  tidy(function_);
  return frames_offset_ + frames;
}

}  // namespace lanewise::cpu
