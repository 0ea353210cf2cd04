// Writes the LLVM IR that clang makes, before any optimisation, as Kernel SPIR-V.
//
// LLVM's pointers have no pointee type, but SPIR-V's need one. So a pointer value is written as a pointer to bytes, and
// is cast to the accessed type at each load or store.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "spirv/common/assembler.h"
#include "spirv/common/hints.h"

namespace lanewise::clang {

using spirv::Assembler;
using spirv::Id;
using spirv::Operands;

std::vector<uint32_t> write_spirv(llvm::Module& module, bool may_contract);

// Translates the LLVM module that clang made into SPIR-V.
class Writer {
 public:
  explicit Writer(llvm::Module& source);

  // These are in declarations.cpp.
  Id type(llvm::Type* type);
  Id pointer_type(const llvm::Value* pointer, Id pointee);
  // Parses a type's name as clang or the demangler writes it. Returns null if it is not a number or a vector.
  llvm::Type* type_named(std::string_view name) const;
  Id constant(const llvm::Constant* constant);
  Id number(llvm::Type* type, int64_t number) { return constant(llvm::ConstantInt::getSigned(type, number)); }
  template <class Number>
  Id i32(Number value) {
    return number(llvm::Type::getInt32Ty(context), static_cast<int32_t>(value));
  }
  Id built_in(spv::BuiltIn built_in, llvm::Type* type);
  // Returns a constant variable of `size` bytes that all equal `byte`. A memset is written as a copy from it.
  Id filler(uint64_t size, uint8_t byte);
  // Returns the id of a value's definition, which may be written later.
  Id id_of(const llvm::Value* value);
  // Returns the type that the pointer's definition points to. That is the declared type for a variable, a kernel's
  // argument or an argument by value, and otherwise a byte.
  Id pointee_of(const llvm::Value* pointer);
  void name(Id id, std::string_view text);

  // These are in instructions.cpp.
  Id emit(spv::Op op, Id type, const Operands& operands);
  Id emit(spv::Op op, llvm::Type* result, const Operands& operands) { return emit(op, type(result), operands); }
  void perform(spv::Op op, const Operands& operands) { out.add(Assembler::Section::functions, op, operands); }
  Id value(const llvm::Value* value);
  Id pointer_to(const llvm::Value* pointer, llvm::Type* pointee);
  // If the value is a scalar and `like` is a vector, this repeats the value in each component.
  Id spread(const llvm::Value* value, llvm::Type* like);
  Id extended(uint32_t instruction, llvm::Type* result, const Operands& operands);
  // Writes an instruction or a constant expression, and returns its result, or 0 if it has none.
  Id compute(const llvm::User& operation);

  // These are in hints.cpp.
  void hint(spirv::HintInstruction instruction, const Operands& operands);
  // Writes a hint for each array that the instruction subscripts on its way to the memory that it accesses.
  void hint_subscripts(const llvm::Instruction& instruction);

  // These are in functions.cpp.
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
  Id hint_set_;
  llvm::DenseMap<llvm::Type*, Id> types_;
  llvm::DenseMap<const llvm::Value*, Id> ids_;
  llvm::DenseMap<std::pair<const llvm::PHINode*, const llvm::BasicBlock*>, Id> phi_inputs_;
  llvm::DenseSet<const llvm::Function*> imports_;
  std::map<spv::BuiltIn, Id> built_ins_;
  std::map<std::pair<uint64_t, uint8_t>, Id> fillers_;
  std::map<std::string, Id, std::less<>> files_;
  std::pair<Id, uint32_t> line_;
  bool is_in_constant_ = false;  // while set, emit() makes specialisation constant operations
};

// Writes a call of one of OpenCL C's built-in functions or of an LLVM intrinsic, and returns its result, or 0 if it has
// none. Returns nothing for any other callee.
std::optional<Id> write_built_in(Writer& writer, const llvm::CallInst& call);

// Maps each block that starts a loop statement in the source to the block after that statement.
llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> find_loop_exits(llvm::Function& function);

}  // namespace lanewise::clang
