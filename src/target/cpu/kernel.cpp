// Builds the LLVM module, with its constants, its pure functions and its entry point.

#include <llvm/IR/Module.h>

#include "target/cpu/backend.h"
#include "target/cpu/cleanup.h"
#include "target/cpu/emit.h"

namespace lanewise::cpu {
namespace {

class ModuleEmitter {
 public:
  ModuleEmitter(llvm::Module& code, const Module& module, const Plan& plan)
      : code_(code),
        context_(code.getContext()),
        module_(module),
        plan_(plan),
        is_used_(module.used_variables()),
        tables_(module.variables.size()) {}

  uint64_t run() {
    emit_tables();
    for (const Function& function : std::span(module_.functions).first(module_.functions.size() - 1)) {
      callees_.push_back(&emit_pure_function(function));
    }
    return emit_entry_point();
  }

 private:
  // Returns a constant variable's initial value as a packed struct, in which arrays of plain bytes alternate with the
  // pointers that it holds to other variables.
  llvm::Constant* contents_of(const Variable& variable, llvm::function_ref<llvm::Constant*(uint32_t)> address_of) {
    std::vector<llvm::Constant*> parts;
    size_t done = 0;
    const auto add_bytes = [&](size_t end) {
      parts.push_back(
          llvm::ConstantDataArray::get(context_, llvm::ArrayRef(variable.contents).slice(done, end - done)));
    };
    for (const auto& [offset, other] : variable.references) {
      add_bytes(offset);
      llvm::Constant* distance =
          llvm::ConstantInt::get(llvm::Type::getInt64Ty(context_), variable.read(offset, Type::i64));
      parts.push_back(
          llvm::ConstantExpr::getGetElementPtr(llvm::Type::getInt8Ty(context_), address_of(other), distance));
      done = offset + sizeof(Bits);
    }
    add_bytes(variable.size);
    return llvm::ConstantStruct::getAnon(context_, parts, true);
  }

  // Makes an LLVM global for each constant variable that is used. All the globals are declared before their pointers
  // are filled in, since they may refer to one another.
  void emit_tables() {
    llvm::Constant* null = llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(context_));
    for (size_t i = 0; i < tables_.size(); ++i) {
      const Variable& variable = module_.variables[i];
      if (!is_used_[i] || variable.space != Space::constant) continue;
      llvm::Constant* contents = contents_of(variable, [&](uint32_t) { return null; });
      tables_[i] =
          new llvm::GlobalVariable(code_, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents);
      tables_[i]->setAlignment(llvm::Align(variable.alignment));
    }
    for (size_t i = 0; i < tables_.size(); ++i) {
      if (tables_[i] == nullptr || module_.variables[i].references.empty()) continue;
      tables_[i]->setInitializer(contents_of(module_.variables[i], [&](uint32_t other) { return tables_[other]; }));
    }
  }

  llvm::Function& declare(llvm::FunctionType* type, llvm::GlobalValue::LinkageTypes linkage, llvm::StringRef name) {
    llvm::Function& function = *llvm::Function::Create(type, linkage, name, code_);
    function.setDoesNotThrow();
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("probe-stack", "inline-asm");
    return function;
  }

  void emit_body_of(const Function& function, const Uniformity& uniformity, Gang& gang, Values& values,
                    Schedule* schedule) {
    for (const Value value : ValueRange(0, function.value_count())) {
      if (const std::optional<Bits> bits = function.constant(value)) {
        values.define(value, {{gang.constant(function.type(value), *bits)}});
      } else if (const std::optional<uint32_t> variable = function.variable(value); variable && is_used_[*variable]) {
        values.define(value, {{tables_[*variable] != nullptr ? tables_[*variable] : schedule->address_of(*variable)}});
      }
    }
    emit_body({module_, function, uniformity, Uses(function), gang, values, schedule, callees_});
  }

  std::vector<llvm::Type*> vector_types(const Function& function, ValueRange values) {
    std::vector<llvm::Type*> types;
    for (const Value value : values) types.push_back(Gang::vector_type(context_, plan_, function.type(value)));
    return types;
  }

  llvm::Function& emit_pure_function(const Function& function) {
    const Instruction& root = function.root();
    auto* type = llvm::FunctionType::get(llvm::StructType::get(context_, vector_types(function, root.results)),
                                         vector_types(function, root.parameters), false);
    llvm::Function& callee = declare(type, llvm::GlobalValue::InternalLinkage, function.name());
    const Uniformity uniformity(function, plan_.subgroup_size, plan_.width);
    Gang gang(callee, plan_);
    llvm::BasicBlock* start = gang.new_block("start");
    gang.ir.CreateBr(start);
    gang.ir.SetInsertPoint(start);
    Values values(gang, function, uniformity);
    for (unsigned i = 0; i < root.parameters.size(); ++i)
      values.define(root.parameters[i], {.vector = callee.getArg(i)});
    emit_body_of(function, uniformity, gang, values, nullptr);
    Codes results;
    for (const Value result : root.results) results.push_back(values.vector(result));
    gang.ir.CreateAggregateRet(results.data(), static_cast<unsigned>(results.size()));
    promote_allocas(callee);
    tidy(callee);
    return callee;
  }

  uint64_t emit_entry_point() {
    llvm::Type* pointer = llvm::PointerType::getUnqual(context_);
    llvm::Type* number = llvm::Type::getInt32Ty(context_);
    auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context_),
                                         {pointer, pointer, number, number, number, number}, false);
    llvm::Function& entry_point = declare(type, llvm::GlobalValue::ExternalLinkage, kEntryName);
    entry_point.addParamAttr(1, llvm::Attribute::NoAlias);
    const Uniformity uniformity(module_.entry(), plan_.subgroup_size, plan_.width);
    Gang gang(entry_point, plan_);
    Schedule schedule(gang, module_);
    Values values(gang, module_.entry(), uniformity);
    emit_body_of(module_.entry(), uniformity, gang, values, &schedule);
    const uint64_t scratch_size = schedule.finish();
    cut_long_blocks(entry_point, plan_.isa.level().native_lanes * sizeof(uint32_t));
    return scratch_size;
  }

  llvm::Module& code_;
  llvm::LLVMContext& context_;
  const Module& module_;
  const Plan& plan_;
  std::vector<bool> is_used_;
  std::vector<llvm::GlobalVariable*> tables_;  // by variable
  std::vector<llvm::Function*> callees_;
};

}  // namespace

uint64_t emit_kernel(llvm::Module& code, const Module& module, const Plan& plan) {
  return ModuleEmitter(code, module, plan).run();
}

}  // namespace lanewise::cpu
