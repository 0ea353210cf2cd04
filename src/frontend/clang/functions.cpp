// Writes functions, their blocks, and what a kernel declares.

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/clang/writer.h"
#include "support/error.h"

namespace lanewise::clang {
namespace {

using enum spv::Op;
using Mode = spv::ExecutionMode;
using Section = Assembler::Section;

bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

Operands numbers_in(const llvm::MDNode& node) {
  Operands numbers;
  for (const llvm::MDOperand& operand : node.operands())
    numbers.add(llvm::mdconst::extract<llvm::ConstantInt>(operand)->getZExtValue());
  return numbers;
}

uint32_t code_of_hint(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const auto size_code = static_cast<uint32_t>(std::countr_zero(type->getScalarSizeInBits() / 8));
  return ((vector != nullptr ? vector->getNumElements() : 1) << 16) |
         (type->isFPOrFPVectorTy() ? size_code + 3 : size_code);
}

spv::LoopControlMask unrolling_of(const llvm::BasicBlock& header) {
  for (const llvm::BasicBlock* from : llvm::predecessors(&header)) {
    llvm::MDNode* loop = from->getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
    if (loop == nullptr) continue;
    if (llvm::findOptionMDForLoopID(loop, "llvm.loop.unroll.disable") != nullptr)
      return spv::LoopControlMask::DontUnroll;
    for (const char* wish : {"llvm.loop.unroll.enable", "llvm.loop.unroll.full", "llvm.loop.unroll.count"}) {
      if (llvm::findOptionMDForLoopID(loop, wish) != nullptr) return spv::LoopControlMask::Unroll;
    }
  }
  return spv::LoopControlMask::MaskNone;
}

}  // namespace

Id Writer::type_of(const llvm::Argument& argument) {
  return argument.getType()->isPointerTy() ? pointer_type(&argument, pointee_of(&argument)) : type(argument.getType());
}

void Writer::write_header(const llvm::Function& function, Section section) {
  const Id id = id_of(&function);
  const Id result = type(function.getReturnType());
  Operands signature{result};
  for (const llvm::Argument& argument : function.args()) signature.add(type_of(argument));
  out.add(section, OpFunction, {result, id, spv::FunctionControlMask::MaskNone, out.type(OpTypeFunction, signature)});
  name(id, function.getName());
  if (!is_kernel(function)) link(function, id);
  for (const llvm::Argument& argument : function.args()) {
    out.add(section, OpFunctionParameter, {type_of(argument), id_of(&argument)});
    name(id_of(&argument), argument.getName());
    if (argument.hasByValAttr())
      out.decorate(id_of(&argument), {spv::Decoration::FuncParamAttr, spv::FunctionParameterAttribute::ByVal});
  }
}

void Writer::declare_import(const llvm::Function& function) {
  if (!imports_.insert(&function).second) return;
  write_header(function, Section::imports);
  out.add(Section::imports, OpFunctionEnd, {});
}

void Writer::write_line(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc();
  if (location == nullptr || location->getLine() == 0) return;
  Id& file = files_[location->getFilename().str()];
  if (file == 0) out.add(Section::strings, OpString, {file = out.new_id(), std::string_view(location->getFilename())});
  const std::pair line(file, location->getLine());
  if (std::exchange(line_, line) != line) perform(OpLine, {file, location->getLine(), 0});
}

void Writer::write_terminator(const llvm::Instruction& terminator, const llvm::BasicBlock* loop_exit) {
  const llvm::BasicBlock* block = terminator.getParent();
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    Operands operands = branch->isConditional() ? Operands{value(branch->getCondition())} : Operands{};
    for (unsigned i = 0; i < branch->getNumSuccessors(); ++i) operands.add(id_of(branch->getSuccessor(i)));
    if (loop_exit != nullptr) perform(OpLoopMerge, {id_of(loop_exit), id_of(block), unrolling_of(*block)});
    perform(branch->isConditional() ? OpBranchConditional : OpBranch, operands);
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    Operands operands{value(choice->getCondition()), id_of(choice->getDefaultDest())};
    for (const auto& each : choice->cases()) {
      const uint64_t literal = each.getCaseValue()->getZExtValue();
      operands.add(each.getCaseValue()->getBitWidth() > 32 ? Operands{literal, literal >> 32} : Operands{literal});
      operands.add(id_of(each.getCaseSuccessor()));
    }
    perform(OpSwitch, operands);
  } else if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&terminator)) {
    exit->getReturnValue() != nullptr ? perform(OpReturnValue, {value(exit->getReturnValue())}) : perform(OpReturn, {});
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    perform(OpUnreachable, {});
  } else {
    fail("the operation '{}' is not supported", terminator.getOpcodeName());
  }
}

// Returns the id that stands for a phi's input from one predecessor. The input itself may not have been written yet, so
// write_block() copies it to this id at the end of the predecessor.
Id Writer::input_of(const llvm::PHINode& phi, const llvm::BasicBlock* predecessor) {
  Id& id = phi_inputs_[{&phi, predecessor}];
  return id != 0 ? id : id = out.new_id();
}

void Writer::write_instruction(const llvm::Instruction& instruction) {
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    Operands inputs;
    for (const llvm::BasicBlock* from : phi->blocks()) inputs.add(Operands{input_of(*phi, from), id_of(from)});
    perform(OpPhi, {type(phi->getType()), id_of(phi), inputs});
  } else if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (local->isArrayAllocation()) fail("arrays of variable length are not supported");
    perform(OpVariable, {pointer_type(local, pointee_of(local)), id_of(local), spv::StorageClass::Function});
    if (local->getAllocatedType()->isAggregateType()) name(id_of(local), local->getName());
    if (local->getAlign() > sizeof(uint64_t))
      out.decorate(id_of(local), {spv::Decoration::Alignment, local->getAlign().value()});
  } else {
    write_line(instruction);
    hint_subscripts(instruction);
    const Id result = compute(instruction);
    if (instruction.getType()->isVoidTy()) return;
    // If a block that uses the result was written earlier, it has already chosen an id, and the result is copied to
    // that.
    const auto [entry, is_first] = ids_.try_emplace(&instruction, result);
    if (!is_first) perform(OpCopyObject, {type(instruction.getType()), entry->second, result});
  }
}

void Writer::write_block(const llvm::BasicBlock& block, const llvm::BasicBlock* loop_exit) {
  perform(OpLabel, {id_of(&block)});
  line_ = {};
  for (const llvm::Instruction& instruction : block) {
    try {
      if (!instruction.isTerminator()) write_instruction(instruction);
    } catch (const InputError& error) {
      const llvm::DILocation* location = instruction.getDebugLoc();
      if (location == nullptr) fail("in '{}': {}", block.getParent()->getName().str(), error.what());
      fail("{}:{}: {}", location->getFilename().str(), location->getLine(), error.what());
    }
  }
  for (const llvm::BasicBlock* next :
       llvm::SmallSetVector<const llvm::BasicBlock*, 4>(llvm::from_range, llvm::successors(&block))) {
    for (const llvm::PHINode& phi : next->phis()) {
      perform(OpCopyObject, {type(phi.getType()), input_of(phi, &block), value(phi.getIncomingValueForBlock(&block))});
    }
  }
  write_terminator(*block.getTerminator(), loop_exit);
}

void Writer::describe_kernel(const llvm::Function& kernel, bool may_contract) {
  const auto add_mode = [&](const Operands& mode) { out.add(Section::modes, OpExecutionMode, {id_of(&kernel), mode}); };
  if (!may_contract) add_mode({Mode::ContractionOff});
  for (const auto& [key, mode] : {std::pair{"reqd_work_group_size", Mode::LocalSize},
                                  {"work_group_size_hint", Mode::LocalSizeHint},
                                  {"intel_reqd_sub_group_size", Mode::SubgroupSize}}) {
    const llvm::MDNode* node = kernel.getMetadata(key);
    if (node != nullptr) add_mode({mode, numbers_in(*node)});
    if (node != nullptr && mode == Mode::SubgroupSize) out.require(spv::Capability::SubgroupDispatch);
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    add_mode({Mode::VecTypeHint, code_of_hint(*hint)});
    // VecTypeHint cannot say that the type is unsigned, so a string does.
    if (llvm::mdconst::extract<llvm::ConstantInt>(hint->getOperand(1))->isZero()) {
      out.add(Section::strings, OpString,
              {out.new_id(), fmt::format("kernel_arg_type_hint.{}.unsigned", kernel.getName().str())});
    }
  }
  for (const char* key : {"kernel_arg_type", "kernel_arg_type_qual"}) {
    std::string note = fmt::format("{}.{}.", key, kernel.getName().str());
    for (const llvm::MDOperand& field : kernel.getMetadata(key)->operands())
      note += llvm::cast<llvm::MDString>(field)->getString().str() + ',';
    out.add(Section::strings, OpString, {out.new_id(), note});
  }
}

void Writer::write_function(llvm::Function& function, bool may_contract) {
  llvm::EliminateUnreachableBlocks(function);
  if (is_kernel(function)) describe_kernel(function, may_contract);
  write_header(function, Section::functions);
  const auto loop_exits = find_loop_exits(function);
  // An OpSwitch cannot follow an OpLoopMerge, so a switch that ends a loop's header is moved to a block of its own.
  for (llvm::BasicBlock& block : function) {
    if (loop_exits.contains(&block) && llvm::isa<llvm::SwitchInst>(block.getTerminator()))
      block.splitBasicBlock(block.getTerminator());
  }
  for (const llvm::BasicBlock& block : function) write_block(block, loop_exits.lookup(&block));
  perform(OpFunctionEnd, {});
}

void Writer::write_entry_points() {
  for (const llvm::Function& function : module) {
    if (!is_kernel(function)) continue;
    Operands operands{spv::ExecutionModel::Kernel, id_of(&function), std::string_view(function.getName())};
    for (const auto& [built_in, id] : built_ins_) operands.add(id);
    out.add(Section::entry_points, OpEntryPoint, operands);
  }
}

std::vector<uint32_t> write_spirv(llvm::Module& module, bool may_contract) {
  Writer writer(module);
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() && !variable.hasAppendingLinkage() && variable.getSection() != "llvm.metadata")
      writer.id_of(&variable);
  }
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) writer.write_function(function, may_contract);
  }
  writer.write_entry_points();
  return writer.out.finish();
}

}  // namespace lanewise::clang
