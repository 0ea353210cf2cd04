// Writes the LLVM IR that clang makes, before any optimisation, as Kernel SPIR-V.
//
// LLVM's pointers have no pointee, so here each points to bytes, and is cast where it is read or written.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "spirv/assembler.h"

namespace lanewise::clang {

using spirv::Assembler;
using spirv::Id;
using spirv::Operands;

std::vector<uint32_t> write_spirv(llvm::Module& module, bool may_contract);

class Writer {
 public:
  explicit Writer(llvm::Module& source);

  // declarations.cpp
  Id type(llvm::Type* type);
  Id pointer_type(const llvm::Value* pointer, Id pointee);
  // As clang or the demangler writes it; null if it is not a number or a vector.
  llvm::Type* type_named(std::string_view name) const;
  Id constant(const llvm::Constant* constant);
  Id number(llvm::Type* type, int64_t number) { return constant(llvm::ConstantInt::getSigned(type, number)); }
  template <class Number>
  Id i32(Number value) {
    return number(llvm::Type::getInt32Ty(context), static_cast<int32_t>(value));
  }
  Id built_in(spv::BuiltIn built_in, llvm::Type* type);
  // A constant variable of this many bytes, all alike.
  Id filler(uint64_t size, uint8_t byte);
  // Of a value's definition, which may come later.
  Id id_of(const llvm::Value* value);
  // What the definition's type points to: a variable's type, or else a byte.
  Id pointee_of(const llvm::Value* pointer);
  void name(Id id, std::string_view text);

  // instructions.cpp
  Id emit(spv::Op op, Id type, const Operands& operands);
  Id emit(spv::Op op, llvm::Type* result, const Operands& operands) { return emit(op, type(result), operands); }
  void perform(spv::Op op, const Operands& operands) { out.add(Assembler::Section::functions, op, operands); }
  Id value(const llvm::Value* value);
  Id pointer_to(const llvm::Value* pointer, llvm::Type* pointee);
  // The value in each component, if it is a scalar and `like` is a vector.
  Id spread(const llvm::Value* value, llvm::Type* like);
  Id extended(uint32_t instruction, llvm::Type* result, const Operands& operands);
  // The result of an instruction or a constant expression, or 0.
  Id compute(const llvm::User& operation);

  // functions.cpp
  void write_function(llvm::Function& function, bool may_contract);
  void declare_import(const llvm::Function& function);
  void write_entry_points();

  llvm::Module& module;
  llvm::LLVMContext& context;
  Assembler out;

 private:
  Id make_type(llvm::Type* type);
  Id make_constant(const llvm::Constant* constant);
  Id make_variable(const llvm::GlobalVariable& variable);
  Id make_array(const llvm::Constant* array, uint64_t length);
  Id array_type(Id element, uint64_t length);
  Id new_struct(const Operands& members);
  Id type_of(const llvm::Argument& argument);
  void link(const llvm::GlobalValue& global, Id id);
  void write_block(const llvm::BasicBlock& block, const llvm::BasicBlock* loop_exit);
  void write_instruction(const llvm::Instruction& instruction);
  void write_terminator(const llvm::Instruction& terminator, const llvm::BasicBlock* loop_exit);
  void write_header(const llvm::Function& function, Assembler::Section section);
  Id input_of(const llvm::PHINode& phi, const llvm::BasicBlock* predecessor);
  void write_line(const llvm::Instruction& instruction);
  void describe_kernel(const llvm::Function& kernel, bool may_contract);

  Id instruction_set_;
  llvm::DenseMap<llvm::Type*, Id> types_;
  llvm::DenseMap<const llvm::Value*, Id> ids_;
  llvm::DenseMap<std::pair<const llvm::PHINode*, const llvm::BasicBlock*>, Id> phi_inputs_;
  llvm::DenseSet<const llvm::Function*> imports_;
  std::map<spv::BuiltIn, Id> built_ins_;
  std::map<std::pair<uint64_t, uint8_t>, Id> fillers_;
  std::map<std::string, Id, std::less<>> files_;
  std::pair<Id, uint32_t> line_;
  bool is_in_constant_ = false;  // then instructions are specialisation constant operations
};

// Nothing if the callee is not one of OpenCL C's functions, nor of LLVM's. Otherwise its result, or 0.
std::optional<Id> write_built_in(Writer& writer, const llvm::CallInst& call);

// For each block that starts a loop of the source: the block after that loop's statement.
llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> find_loop_exits(llvm::Function& function);

}  // namespace lanewise::clang
