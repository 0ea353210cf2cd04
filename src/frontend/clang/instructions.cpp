// Writes the instructions that compute a value or access memory.

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>

#include "frontend/clang/writer.h"
#include "support/error.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using llvm::CmpInst;
using Llvm = llvm::Instruction;

// These instructions translate directly, with no change to their operands.
const std::map<unsigned, spv::Op> kPlain = {
    {Llvm::Add, OpIAdd},
    {Llvm::Sub, OpISub},
    {Llvm::Mul, OpIMul},
    {Llvm::UDiv, OpUDiv},
    {Llvm::SDiv, OpSDiv},
    {Llvm::URem, OpUMod},
    {Llvm::SRem, OpSRem},
    {Llvm::FAdd, OpFAdd},
    {Llvm::FSub, OpFSub},
    {Llvm::FMul, OpFMul},
    {Llvm::FDiv, OpFDiv},
    {Llvm::FRem, OpFRem},
    {Llvm::FNeg, OpFNegate},
    {Llvm::Shl, OpShiftLeftLogical},
    {Llvm::LShr, OpShiftRightLogical},
    {Llvm::AShr, OpShiftRightArithmetic},
    {Llvm::And, OpBitwiseAnd},
    {Llvm::Or, OpBitwiseOr},
    {Llvm::Xor, OpBitwiseXor},
    {Llvm::Trunc, OpUConvert},
    {Llvm::ZExt, OpUConvert},
    {Llvm::SExt, OpSConvert},
    {Llvm::FPTrunc, OpFConvert},
    {Llvm::FPExt, OpFConvert},
    {Llvm::FPToUI, OpConvertFToU},
    {Llvm::FPToSI, OpConvertFToS},
    {Llvm::UIToFP, OpConvertUToF},
    {Llvm::SIToFP, OpConvertSToF},
    {Llvm::PtrToInt, OpConvertPtrToU},
    {Llvm::IntToPtr, OpConvertUToPtr},
    {Llvm::BitCast, OpBitcast},
    {Llvm::Freeze, OpCopyObject},
    {Llvm::ExtractElement, OpVectorExtractDynamic},
    {Llvm::InsertElement, OpVectorInsertDynamic},
};

const std::map<unsigned, spv::Op> kOnBooleans = {
    {Llvm::And, OpLogicalAnd}, {Llvm::Or, OpLogicalOr}, {Llvm::Xor, OpLogicalNotEqual}};

const std::map<CmpInst::Predicate, spv::Op> kComparisons = {
    {CmpInst::ICMP_EQ, OpIEqual},
    {CmpInst::ICMP_NE, OpINotEqual},
    {CmpInst::ICMP_UGT, OpUGreaterThan},
    {CmpInst::ICMP_UGE, OpUGreaterThanEqual},
    {CmpInst::ICMP_ULT, OpULessThan},
    {CmpInst::ICMP_ULE, OpULessThanEqual},
    {CmpInst::ICMP_SGT, OpSGreaterThan},
    {CmpInst::ICMP_SGE, OpSGreaterThanEqual},
    {CmpInst::ICMP_SLT, OpSLessThan},
    {CmpInst::ICMP_SLE, OpSLessThanEqual},
    {CmpInst::FCMP_OEQ, OpFOrdEqual},
    {CmpInst::FCMP_ONE, OpFOrdNotEqual},
    {CmpInst::FCMP_OGT, OpFOrdGreaterThan},
    {CmpInst::FCMP_OGE, OpFOrdGreaterThanEqual},
    {CmpInst::FCMP_OLT, OpFOrdLessThan},
    {CmpInst::FCMP_OLE, OpFOrdLessThanEqual},
    {CmpInst::FCMP_ORD, OpOrdered},
    {CmpInst::FCMP_UEQ, OpFUnordEqual},
    {CmpInst::FCMP_UNE, OpFUnordNotEqual},
    {CmpInst::FCMP_UGT, OpFUnordGreaterThan},
    {CmpInst::FCMP_UGE, OpFUnordGreaterThanEqual},
    {CmpInst::FCMP_ULT, OpFUnordLessThan},
    {CmpInst::FCMP_ULE, OpFUnordLessThanEqual},
    {CmpInst::FCMP_UNO, OpUnordered},
};

constexpr unsigned kGenericSpace = 4;

bool is_boolean(const llvm::Value* value) { return value->getType()->isIntOrIntVectorTy(1); }

Operands memory_operands(bool is_volatile, llvm::Align alignment) {
  using Mask = spv::MemoryAccessMask;
  return {is_volatile ? Mask::Volatile | Mask::Aligned : Mask::Aligned, alignment.value()};
}

Id from_boolean(Writer& writer, const llvm::Value* boolean, llvm::Type* result, bool is_signed) {
  const llvm::Constant* one = result->isFPOrFPVectorTy() ? llvm::ConstantFP::get(result, is_signed ? -1 : 1)
                                                         : llvm::ConstantInt::getSigned(result, is_signed ? -1 : 1);
  return writer.emit(
      OpSelect, result,
      {writer.value(boolean), writer.constant(one), writer.constant(llvm::Constant::getNullValue(result))});
}

Id to_boolean(Writer& writer, const llvm::Value* integer, llvm::Type* result) {
  llvm::Type* type = integer->getType();
  const Id low_bit = writer.emit(OpBitwiseAnd, type, {writer.value(integer), writer.number(type, 1)});
  return writer.emit(OpINotEqual, result, {low_bit, writer.number(type, 0)});
}

Id compare(Writer& writer, const CmpInst& comparison) {
  llvm::Type* address = llvm::Type::getInt64Ty(writer.context);
  Operands operands;
  for (const llvm::Value* side : comparison.operands()) {
    if (side->getType()->isPointerTy()) {
      operands.add(writer.emit(OpConvertPtrToU, address, {writer.value(side)}));
    } else {
      operands.add(is_boolean(side)
                       ? from_boolean(writer, side, side->getType()->getWithNewBitWidth(32), comparison.isSigned())
                       : writer.value(side));
    }
  }
  return writer.emit(kComparisons.at(comparison.getPredicate()), comparison.getType(), operands);
}

Id element_address(Writer& writer, const llvm::GEPOperator& address) {
  llvm::Type* size = llvm::Type::getInt64Ty(writer.context);
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scaled;
  llvm::APInt fixed(64, 0);
  address.collectOffset(writer.module.getDataLayout(), 64, scaled, fixed);
  Id pointer = writer.value(address.getPointerOperand());
  const auto advance = [&](Id bytes) { pointer = writer.emit(OpPtrAccessChain, address.getType(), {pointer, bytes}); };
  for (const auto& [index, scale] : scaled) {
    const Id wide =
        index->getType() == size ? writer.value(index) : writer.emit(OpSConvert, size, {writer.value(index)});
    advance(writer.emit(OpIMul, size, {wide, writer.number(size, scale.getSExtValue())}));
  }
  if (!fixed.isZero()) advance(writer.number(size, fixed.getSExtValue()));
  return pointer;
}

Id change_space(Writer& writer, const llvm::Value* pointer, llvm::Type* result) {
  const auto* fixed = llvm::dyn_cast<llvm::Constant>(pointer);
  if (fixed != nullptr && fixed->isNullValue()) return writer.constant(llvm::Constant::getNullValue(result));
  return writer.emit(result->getPointerAddressSpace() == kGenericSpace ? OpPtrCastToGeneric : OpGenericCastToPtr,
                     result, {writer.value(pointer)});
}

Id call(Writer& writer, const llvm::CallInst& site) {
  const llvm::Function* callee = site.getCalledFunction();
  if (callee == nullptr) fail("calls through pointers, blocks and inline assembly are not supported");
  if (callee->isDeclaration()) {
    if (const std::optional<Id> result = write_built_in(writer, site)) return *result;
    writer.declare_import(*callee);
  }
  Operands operands{writer.id_of(callee)};
  for (unsigned i = 0; i < site.arg_size(); ++i) {
    const llvm::Value* argument = site.getArgOperand(i);
    operands.add(site.isByValArgument(i) ? writer.pointer_to(argument, site.getParamByValType(i))
                                         : writer.value(argument));
  }
  return writer.emit(OpFunctionCall, site.getType(), operands);
}

Operands all_operands(Writer& writer, const llvm::User& operation) {
  Operands operands;
  for (const llvm::Value* operand : operation.operands()) operands.add(writer.value(operand));
  return operands;
}

// Writes the operations on vectors and structs whose indices are literals.
std::optional<Id> rearrange(Writer& writer, const llvm::User& operation) {
  const auto with = [&](spv::Op op, Operands operands, const auto& literals) {
    for (const auto literal : literals) operands.add(literal);
    return writer.emit(op, operation.getType(), operands);
  };
  const auto operand = [&](unsigned i) { return writer.value(operation.getOperand(i)); };
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&operation)) {
    return with(OpVectorShuffle, {operand(0), operand(1)}, shuffle->getShuffleMask());
  }
  if (const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&operation))
    return with(OpCompositeExtract, {operand(0)}, part->indices());
  if (const auto* whole = llvm::dyn_cast<llvm::InsertValueInst>(&operation)) {
    return with(OpCompositeInsert, {operand(1), operand(0)}, whole->indices());
  }
  if (!llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(operation)) return std::nullopt;
  const auto* index = llvm::dyn_cast<llvm::ConstantInt>(operation.getOperand(operation.getNumOperands() - 1));
  const auto* vector = llvm::cast<llvm::FixedVectorType>(operation.getOperand(0)->getType());
  if (index == nullptr || index->getZExtValue() >= vector->getNumElements()) return std::nullopt;
  const std::array literal = {index->getZExtValue()};
  return operation.getNumOperands() == 2 ? with(OpCompositeExtract, {operand(0)}, literal)
                                         : with(OpCompositeInsert, {operand(1), operand(0)}, literal);
}

}  // namespace

Id Writer::emit(spv::Op op, Id result_type, const Operands& operands) {
  if (is_in_constant_) return out.constant(OpSpecConstantOp, result_type, {op, operands});
  const Id id = out.new_id();
  perform(op, {result_type, id, operands});
  return id;
}

Id Writer::value(const llvm::Value* source) {
  if (llvm::isa<llvm::Function>(source)) fail("pointers to functions are not supported");
  return source->getType()->isPointerTy() ? pointer_to(source, llvm::Type::getInt8Ty(context)) : id_of(source);
}

Id Writer::pointer_to(const llvm::Value* pointer, llvm::Type* pointee) {
  const Id id = id_of(pointer);
  return pointee_of(pointer) == type(pointee) ? id : emit(OpBitcast, pointer_type(pointer, type(pointee)), {id});
}

Id Writer::spread(const llvm::Value* source, llvm::Type* like) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(like);
  const Id id = value(source);
  if (vector == nullptr || source->getType()->isVectorTy()) return id;
  Operands components;
  for (unsigned i = 0; i < vector->getNumElements(); ++i) components.add(id);
  return emit(OpCompositeConstruct, like->getWithNewType(source->getType()), components);
}

Id Writer::extended(uint32_t instruction, llvm::Type* result, const Operands& operands) {
  return emit(OpExtInst, result, {instruction_set_, instruction, operands});
}

Id Writer::compute(const llvm::User& operation) {
  const unsigned opcode = llvm::Operator::getOpcode(&operation);
  llvm::Type* result = operation.getType();
  const llvm::Value* first = operation.getNumOperands() != 0 ? operation.getOperand(0) : nullptr;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&operation); load != nullptr && !load->isAtomic()) {
    return emit(OpLoad, result, {pointer_to(first, result), memory_operands(load->isVolatile(), load->getAlign())});
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&operation); store != nullptr && !store->isAtomic()) {
    perform(OpStore, {pointer_to(store->getPointerOperand(), first->getType()), value(first),
                      memory_operands(store->isVolatile(), store->getAlign())});
    return 0;
  }
  if (const auto* site = llvm::dyn_cast<llvm::CallInst>(&operation)) return call(*this, *site);
  if (const auto* comparison = llvm::dyn_cast<CmpInst>(&operation)) return compare(*this, *comparison);
  if (const auto* address = llvm::dyn_cast<llvm::GEPOperator>(&operation)) return element_address(*this, *address);
  if (const std::optional<Id> rearranged = rearrange(*this, operation)) return *rearranged;
  if (opcode == Llvm::AddrSpaceCast) return change_space(*this, first, result);
  if (opcode == Llvm::Select) {
    return emit(OpSelect, result,
                {spread(first, result), value(operation.getOperand(1)), value(operation.getOperand(2))});
  }
  if (Llvm::isCast(opcode) && opcode != Llvm::BitCast && is_boolean(first)) {
    return from_boolean(*this, first, result, opcode == Llvm::SExt || opcode == Llvm::SIToFP);
  }
  if (opcode == Llvm::Trunc && is_boolean(&operation)) return to_boolean(*this, first, result);
  const auto& table = is_boolean(&operation) && kOnBooleans.contains(opcode) ? kOnBooleans : kPlain;
  if (!table.contains(opcode)) fail("the operation '{}' is not supported", Llvm::getOpcodeName(opcode));
  return emit(table.at(opcode), result, all_operands(*this, operation));
}

}  // namespace lanewise::clang
