#pragma once

#include <llvm/IR/IRBuilder.h>

#include "target/cpu/plan.h"

namespace lanewise::cpu {

using Code = llvm::Value*;
using Codes = llvm::SmallVector<Code, 4>;

// Writes LLVM IR for a gang, which is the invocations that run in lock step. Each value is a vector with an element for
// each lane, and a mask says which lanes are active.
//
// An f16 is held as an i16. Without mask registers, each element of a vector of booleans is 32 bits that hold 0 or -1,
// which is what the processor's comparisons give. With a vector of i1, LLVM would pack and unpack the bits between
// blocks.
class Gang {
 public:
  Gang(llvm::Function& function, const Plan& gang_plan);

  llvm::Type* scalar_type(Type type) { return scalar_type(ir.getContext(), type); }
  llvm::VectorType* vector_type(Type type) { return vector_type(ir.getContext(), plan, type); }
  static llvm::Type* scalar_type(llvm::LLVMContext& context, Type type);
  static llvm::VectorType* vector_type(llvm::LLVMContext& context, const Plan& plan, Type type);
  // Returns `element`, or a vector of it if `like` is a vector.
  static llvm::Type* shaped_like(Code like, llvm::Type* element) { return like->getType()->getWithNewType(element); }
  llvm::Constant* constant(Type type, Bits bits);
  // Returns a vector in which lane k holds k * step.
  static llvm::Constant* steps(llvm::Type* element, int64_t step, uint32_t count);

  // These convert between the form in which Gang holds booleans, which may be 0 or -1 in 32 bits, and LLVM's i1.
  Code to_condition(Code booleans);
  Code from_condition(Code condition);
  // Converts a vector of booleans to an integer with a bit for each lane.
  Code to_bits(Code booleans);

  Code splat(Code scalar, uint32_t count);
  // Element k of the result is element source(k) of `a` followed by `b`.
  Code shuffle(Code a, Code b, uint32_t count, llvm::function_ref<uint32_t(uint32_t)> source);
  Code slice(Code vector, uint32_t first, uint32_t count);
  Code concatenate(Codes parts);

  Code active_lanes() { return mask != nullptr ? mask : llvm::Constant::getAllOnesValue(vector_type(Type::i1)); }
  // Returns the AND of two conditions, either of which may be null to mean that it is true.
  Code both(Code a, Code b);
  Code among_active(Code booleans) { return both(mask, booleans); }
  Code any(Code booleans);
  Code of_first_active_lane(Code vector);
  // These two look at the `count` lanes from `first` on, such as a run or a subgroup.
  Code has_active_lane(uint32_t first, uint32_t count);
  // Returns the lane's number in the gang. If none of the lanes is active, it returns the last of them.
  Code first_active_lane(uint32_t first, uint32_t count);
  // Gives `updated` in the active lanes and `old` in the others.
  Code blend(Code updated, Code old) {
    return mask != nullptr ? ir.CreateSelect(to_condition(mask), updated, old) : updated;
  }

  llvm::BasicBlock* new_block(const char* name);
  // Allocates a variable on the stack. promote_allocas() later turns its loads and stores into SSA values.
  llvm::AllocaInst* new_variable(llvm::Type* type);
  Code read(llvm::AllocaInst* variable) { return ir.CreateLoad(variable->getAllocatedType(), variable); }
  // Branches between two pieces of code, and returns the values of the one that ran. `likely` runs if the condition
  // holds; `otherwise` must be right in every case.
  Codes either(Code condition, llvm::function_ref<Codes()> likely, llvm::function_ref<Codes()> otherwise);

  // An action takes one lane's elements of the input vectors, and returns that lane's elements of the results.
  using LaneAction = llvm::function_ref<Codes(const Codes& elements)>;
  // Emits a loop over the active lanes, in order. Inputs that are scalars are passed as they are.
  Codes for_each_lane(const Codes& inputs, llvm::ArrayRef<llvm::Type*> results, LaneAction action);
  // Returns the stack slot with this index, which has room for one vector. All IR instructions share the slots, so a
  // slot's contents last only while one instruction runs.
  Code temporary(size_t index);

  llvm::IRBuilder<> ir;
  const Plan plan;
  const uint32_t width;
  // This is null if all lanes are known to be active. No code runs under an empty mask, so scalar code needs no guard.
  Code mask = nullptr;

 private:
  Code active_bits(uint32_t first, uint32_t count);

  llvm::Function& function_;
  std::vector<Code> temporaries_;
};

}  // namespace lanewise::cpu
