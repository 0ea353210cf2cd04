// Writes the hints of spirv/common/hints.h. They are written whether or not the sanitizer is on, because a program may
// save a binary in one run and be checked with it in another.

#include <llvm/IR/Operator.h>

#include "frontend/clang/writer.h"

namespace lanewise::clang {
namespace {

// Returns the pointers that an instruction is sure to access. A pointer that is only computed or passed on may rightly
// lie just past its array.
llvm::SmallVector<const llvm::Value*, 2> accessed_by(const llvm::Instruction& instruction) {
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) return {pointer};
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration() || call->arg_size() == 0) return {};
  if (callee->getIntrinsicID() == llvm::Intrinsic::memcpy) return {call->getArgOperand(0), call->getArgOperand(1)};
  const llvm::StringRef name = callee->getName().ltrim("_Z0123456789");
  if (name.starts_with("atomic_") || name.starts_with("atom_")) return {call->getArgOperand(0)};
  return {};
}

// The bounds check of a variable already covers an array that is the whole of it.
bool is_whole_variable(const llvm::Value* pointer, const llvm::Type* array) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(pointer)) return local->getAllocatedType() == array;
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
  return global != nullptr && global->getValueType() == array;
}

// C lets a struct end in an array of no length, and by an older habit one element stands for any number too.
bool is_open_ended(const llvm::Value* pointer, uint64_t length) {
  const auto* member = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  if (length != 1 || member == nullptr || member->getNumIndices() != 2) return length == 0;
  const auto* whole = llvm::dyn_cast<llvm::StructType>(member->getSourceElementType());
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(member->getOperand(2));
  if (whole == nullptr || number == nullptr) return false;
  // clang spells out the padding at the end of some structs as an array of bytes.
  const auto rest = whole->elements().drop_front(number->getZExtValue() + 1);
  return rest.empty() || (rest.size() == 1 && rest[0]->isArrayTy() && rest[0]->getArrayElementType()->isIntegerTy(8));
}

bool is_below(const llvm::Value* index, uint64_t limit) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(index);
  return constant != nullptr && constant->getZExtValue() < limit;
}

}  // namespace

void Writer::hint(spirv::HintInstruction instruction, const Operands& operands) {
  emit(spv::Op::OpExtInst, llvm::Type::getVoidTy(context), {hint_set_, instruction, operands});
}

// clang writes `array[index]` as a getelementptr on the array's type, whose indices are 0 and `index`. Any other first
// index is arithmetic on a pointer, which may undo the subscripts before it.
void Writer::hint_subscripts(const llvm::Instruction& instruction) {
  for (const llvm::Value* pointer : accessed_by(instruction)) {
    while (true) {
      if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(pointer)) pointer = cast->getPointerOperand();
      const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer);
      if (step == nullptr || step->getNumIndices() != 2 || !is_below(step->getOperand(1), 1)) break;
      pointer = step->getPointerOperand();
      const llvm::Type* array = step->getSourceElementType();
      if (!array->isArrayTy() || is_whole_variable(pointer, array)) continue;
      const llvm::Value* index = step->getOperand(2);
      const uint64_t length = array->getArrayNumElements();
      if (is_below(index, length) || is_open_ended(pointer, length)) continue;
      hint(spirv::HintInstruction::subscript,
           {value(index), number(llvm::Type::getInt64Ty(context), static_cast<int64_t>(length))});
    }
  }
}

}  // namespace lanewise::clang
