#include <llvm/IR/Module.h>

#include "backend/cpu/backend.h"
#include "backend/cpu/cleanup.h"
#include "backend/cpu/emit.h"

namespace lanewise::cpu {
namespace {

llvm::Function& declare_entry_point(llvm::Module& code) {
  llvm::LLVMContext& context = code.getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  llvm::Type* number = llvm::Type::getInt32Ty(context);
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                                       {pointer, pointer, number, number, number, number}, false);
  llvm::Function& function = *llvm::Function::Create(type, llvm::GlobalValue::ExternalLinkage, kEntryName, code);
  function.setDoesNotThrow();
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("probe-stack", "inline-asm");
  function.addParamAttr(1, llvm::Attribute::NoAlias);
  return function;
}

}  // namespace

uint64_t emit_kernel(llvm::Module& code, const Module& module, const Plan& plan) {
  const Function& function = module.entry();
  const Uniformity uniformity(function, plan.subgroup_size, plan.width);
  const Uses uses(function);
  llvm::Function& entry_point = declare_entry_point(code);
  Gang gang(entry_point, plan);
  Schedule schedule(gang, module);
  Values values(gang, function, uniformity);
  for (const Value value : ValueRange(0, function.value_count())) {
    if (const std::optional<Bits> bits = function.constant(value)) {
      values.define(value, {{gang.constant(function.type(value), *bits)}});
    } else if (const std::optional<uint32_t> variable = function.variable(value)) {
      values.define(value, {{schedule.address_of(*variable)}});
    }
  }
  emit_body({module, function, uniformity, uses, gang, values, schedule});
  const uint64_t scratch_size = schedule.finish();
  cut_long_blocks(entry_point, native_lanes(plan.isa) * sizeof(uint32_t));
  return scratch_size;
}

}  // namespace lanewise::cpu
