// Emits the `print` instruction, which calls the host's print function for each active lane.

#include <llvm/IR/Module.h>

#include "abi/arguments.h"
#include "target/cpu/emit.h"

namespace lanewise::cpu {
namespace {

// Returns a function that calls the host and preserves every register. With a plain call at each bounds check, LLVM
// would spend most of its time spilling.
llvm::Function* caller_in(llvm::Module& code) {
  constexpr const char* kName = "call_print";
  if (llvm::Function* known = code.getFunction(kName)) return known;
  llvm::IRBuilder<> ir(code.getContext());
  auto* type = llvm::FunctionType::get(ir.getVoidTy(), {ir.getPtrTy(), ir.getInt32Ty(), ir.getPtrTy()}, false);
  llvm::Function* caller = llvm::Function::Create(type, llvm::Function::InternalLinkage, kName, code);
  caller->setDoesNotThrow();
  if (kIsArm) {
    caller->setCallingConv(llvm::CallingConv::PreserveAll);
  } else {
    caller->addFnAttr("no_caller_saved_registers");
    // A vzeroupper on the way out would clear the registers that the function has just restored.
    caller->addFnAttr("target-features", "-vzeroupper");
  }
  ir.SetInsertPoint(llvm::BasicBlock::Create(code.getContext(), "entry", caller));
  Code field = ir.CreatePtrAdd(caller->getArg(0), ir.getInt64(offsetof(Arguments, print)));
  ir.CreateCall(type, ir.CreateLoad(ir.getPtrTy(), field), {caller->getArg(0), caller->getArg(1), caller->getArg(2)});
  ir.CreateRetVoid();
  return caller;
}

Code bits_of(const Emitter& emitter, Value operand) {
  llvm::IRBuilder<>& ir = emitter.gang.ir;
  const Type type = emitter.function.type(operand);
  Code value = emitter.values.simplest(emitter.values[operand]);
  return type == Type::i1 ? emitter.gang.to_condition(value)
                          : ir.CreateBitOrPointerCast(value, Gang::shaped_like(value, ir.getIntNTy(bit_width(type))));
}

}  // namespace

void call_print(const Emitter& emitter, uint32_t message, Code operands) {
  llvm::IRBuilder<>& ir = emitter.gang.ir;
  llvm::Function* caller = caller_in(*ir.GetInsertBlock()->getModule());
  ir.CreateCall(caller, {emitter.schedule->arguments(), ir.getInt32(message), operands})
      ->setCallingConv(caller->getCallingConv());
}

void emit_print(const Emitter& emitter, const Instruction& print) {
  Gang& gang = emitter.gang;
  llvm::IRBuilder<>& ir = gang.ir;
  Codes operands;
  for (const Value operand : print.operands) {
    Code bits = bits_of(emitter, operand);
    operands.push_back(ir.CreateZExt(bits, Gang::shaped_like(bits, ir.getInt64Ty())));
  }
  Code array = gang.new_variable(llvm::ArrayType::get(ir.getInt64Ty(), operands.size()));
  const auto print_lane = [&](const Codes& lane) {
    for (unsigned i = 0; i < lane.size(); ++i)
      ir.CreateStore(lane[i], ir.CreateConstGEP1_32(ir.getInt64Ty(), array, i));
    call_print(emitter, print.attributes.index, array);
    return Codes();
  };
  if (emitter.module.interface.messages[print.attributes.index].kind != Message::Kind::finding) {
    gang.for_each_lane(operands, {}, print_lane);
    return;
  }
  // A finding is the message of a failed check. Only the first active lane reports it, because the host ignores
  // repeats.
  for (Code& operand : operands) {
    if (operand->getType()->isVectorTy()) operand = gang.of_first_active_lane(operand);
  }
  print_lane(operands);
}

}  // namespace lanewise::cpu
