#include "target/cpu/gang.h"

#include <llvm/IR/MDBuilder.h>

#include "target/cpu/backend.h"

namespace lanewise::cpu {

Gang::Gang(llvm::Function& function, const Plan& gang_plan)
    : ir(function.getContext()), plan(gang_plan), width(gang_plan.width), function_(function) {
  ir.SetInsertPoint(new_block("entry"));
}

llvm::Type* Gang::scalar_type(llvm::LLVMContext& context, Type type) {
  switch (type) {
    case Type::f32: return llvm::Type::getFloatTy(context);
    case Type::f64: return llvm::Type::getDoubleTy(context);
    case Type::ptr: return llvm::PointerType::getUnqual(context);
    default: return llvm::Type::getIntNTy(context, bit_width(type));
  }
}

llvm::VectorType* Gang::vector_type(llvm::LLVMContext& context, const Plan& plan, Type type) {
  const Type held = type == Type::i1 && !plan.isa.has(Feature::avx512) ? Type::i32 : type;
  return llvm::FixedVectorType::get(scalar_type(context, held), plan.width);
}

llvm::Constant* Gang::constant(Type type, Bits bits) {
  if (type == Type::ptr) return llvm::ConstantExpr::getIntToPtr(ir.getInt64(bits), ir.getPtrTy());
  return llvm::ConstantExpr::getBitCast(ir.getIntN(bit_width(type), bits), scalar_type(type));
}

llvm::Constant* Gang::steps(llvm::Type* element, int64_t step, uint32_t count) {
  llvm::SmallVector<llvm::Constant*, 32> elements;
  for (uint64_t k = 0; k < count; ++k) {
    const llvm::APInt number(64, k * static_cast<uint64_t>(step));
    elements.push_back(llvm::ConstantInt::get(element, number.trunc(element->getIntegerBitWidth())));
  }
  return llvm::ConstantVector::get(elements);
}

Code Gang::to_condition(Code booleans) {
  return booleans->getType()->isIntOrIntVectorTy(1) ? booleans : ir.CreateIsNeg(booleans);
}

Code Gang::from_condition(Code condition) {
  if (!condition->getType()->isVectorTy()) return condition;
  return ir.CreateSExt(condition, shaped_like(condition, vector_type(Type::i1)->getElementType()));
}

Code Gang::to_bits(Code booleans) {
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(booleans); known != nullptr && known->isAllOnesValue()) {
    return llvm::Constant::getAllOnesValue(ir.getIntNTy(width));
  }
  return ir.CreateBitCast(to_condition(booleans), ir.getIntNTy(width));
}

Code Gang::any(Code booleans) {
  // NEON has no instruction that collects a bit from each lane, but it has one that finds the largest lane.
  if (kIsArm && !llvm::isa<llvm::Constant>(booleans)) return to_condition(ir.CreateIntMaxReduce(booleans));
  return ir.CreateIsNotNull(to_bits(booleans));
}

Code Gang::splat(Code scalar, uint32_t count) {
  if (scalar->getType()->isIntegerTy(1)) scalar = ir.CreateSExt(scalar, vector_type(Type::i1)->getElementType());
  return ir.CreateVectorSplat(count, scalar);
}

Code Gang::shuffle(Code a, Code b, uint32_t count, llvm::function_ref<uint32_t(uint32_t)> source) {
  llvm::SmallVector<int, 64> sources;
  for (uint32_t k = 0; k < count; ++k) sources.push_back(static_cast<int>(source(k)));
  return ir.CreateShuffleVector(a, b != nullptr ? b : llvm::PoisonValue::get(a->getType()), sources);
}

Code Gang::slice(Code vector, uint32_t first, uint32_t count) {
  if (llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements() == count) return vector;
  return shuffle(vector, nullptr, count, [&](uint32_t k) { return first + k; });
}

Code Gang::concatenate(Codes parts) {
  while (parts.size() > 1) {
    const uint32_t count = 2 * llvm::cast<llvm::FixedVectorType>(parts[0]->getType())->getNumElements();
    for (size_t i = 0; i < parts.size(); i += 2) parts[i / 2] = shuffle(parts[i], parts[i + 1], count, std::identity());
    parts.truncate(parts.size() / 2);
  }
  return parts[0];
}

Code Gang::both(Code a, Code b) {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return ir.CreateAnd(a, b);
}

Code Gang::of_first_active_lane(Code vector) {
  if (mask == nullptr) return ir.CreateExtractElement(vector, uint64_t{0});
  return ir.CreateExtractElement(vector, ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, to_bits(mask), ir.getTrue()));
}

Code Gang::active_bits(uint32_t first, uint32_t count) {
  return ir.CreateTrunc(ir.CreateLShr(to_bits(active_lanes()), first), ir.getIntNTy(count));
}

Code Gang::has_active_lane(uint32_t first, uint32_t count) { return ir.CreateIsNotNull(active_bits(first, count)); }

Code Gang::first_active_lane(uint32_t first, uint32_t count) {
  if (mask == nullptr) return ir.getInt32(first);
  Code bits = ir.CreateOr(active_bits(first, count), llvm::APInt::getSignMask(count));
  Code lane = ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, ir.getTrue());
  return ir.CreateAdd(ir.CreateZExtOrTrunc(lane, ir.getInt32Ty()), ir.getInt32(first));
}

llvm::BasicBlock* Gang::new_block(const char* name) {
  return llvm::BasicBlock::Create(ir.getContext(), name, &function_);
}

llvm::AllocaInst* Gang::new_variable(llvm::Type* type) {
  return new llvm::AllocaInst(type, 0, nullptr, llvm::Align(kScratchAlignment), "", function_.getEntryBlock().begin());
}

Code Gang::temporary(size_t index) {
  while (temporaries_.size() <= index)
    temporaries_.push_back(new_variable(llvm::ArrayType::get(ir.getInt64Ty(), width)));
  return temporaries_[index];
}

Codes Gang::either(Code condition, llvm::function_ref<Codes()> likely, llvm::function_ref<Codes()> otherwise) {
  if (plan.stresses_lanes) condition = ir.getFalse();
  const std::array blocks = {new_block("likely"), new_block("otherwise")};
  llvm::BasicBlock* join = new_block("join");
  ir.CreateCondBr(condition, blocks[0], blocks[1], llvm::MDBuilder(ir.getContext()).createBranchWeights(30, 1));
  Codes results;
  for (llvm::BasicBlock* block : blocks) {
    ir.SetInsertPoint(block);
    const Codes values = block == blocks[0] ? likely() : otherwise();
    for (size_t i = 0; i < values.size(); ++i) {
      if (i == results.size()) results.push_back(llvm::PHINode::Create(values[i]->getType(), 2, "", join));
      llvm::cast<llvm::PHINode>(results[i])->addIncoming(values[i], ir.GetInsertBlock());
    }
    ir.CreateBr(join);
  }
  ir.SetInsertPoint(join);
  return results;
}

Codes Gang::for_each_lane(const Codes& inputs, llvm::ArrayRef<llvm::Type*> results, LaneAction action) {
  const llvm::Align aligned(kScratchAlignment);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i]->getType()->isVectorTy()) ir.CreateAlignedStore(inputs[i], temporary(i), aligned);
  }
  // The loop's state is a lane counter if all lanes are active, and otherwise the bits of the lanes still to do.
  Code start = mask != nullptr ? ir.CreateZExt(to_bits(mask), ir.getIntNTy(std::max(width, 64U))) : ir.getInt64(0);
  llvm::AllocaInst* progress = new_variable(start->getType());
  ir.CreateStore(start, progress);
  llvm::BasicBlock* body = new_block("lane");
  ir.CreateBr(body);
  ir.SetInsertPoint(body);
  Code state = read(progress);
  Code lane = mask != nullptr ? ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, state, ir.getTrue()) : state;
  const auto element = [&](size_t index, llvm::Type* type) { return ir.CreateGEP(type, temporary(index), lane); };

  Codes elements = inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    llvm::Type* type = inputs[i]->getType()->getScalarType();
    if (inputs[i]->getType()->isVectorTy()) elements[i] = ir.CreateLoad(type, element(i, type));
  }
  const Codes outputs = action(elements);
  for (size_t i = 0; i < results.size(); ++i) ir.CreateStore(outputs[i], element(inputs.size() + i, results[i]));

  Code one = llvm::ConstantInt::get(state->getType(), 1);
  Code next = mask != nullptr ? ir.CreateAnd(state, ir.CreateSub(state, one)) : ir.CreateAdd(state, one);
  ir.CreateStore(next, progress);
  llvm::BasicBlock* done = new_block("lanes_done");
  ir.CreateCondBr(ir.CreateICmpNE(next, llvm::ConstantInt::get(next->getType(), mask != nullptr ? 0 : width)), body,
                  done);
  ir.SetInsertPoint(done);
  Codes vectors;
  for (size_t i = 0; i < results.size(); ++i) {
    llvm::Type* type = llvm::FixedVectorType::get(results[i], width);
    vectors.push_back(ir.CreateAlignedLoad(type, temporary(inputs.size() + i), aligned));
  }
  return vectors;
}

}  // namespace lanewise::cpu
