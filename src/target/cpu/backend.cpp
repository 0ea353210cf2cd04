#include "target/cpu/backend.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "support/error.h"
#include "target/cpu/emit.h"
#include "target/cpu/machine_code.h"

namespace lanewise::cpu {
namespace {

void lower_for(Module& module, Target target, Isa isa, const PassOptions& options) {
  target.has_calls = true;
  target.merged_invocations = std::max(target.merged_invocations, isa.level().native_lanes);
  const auto choose_pieces = [&] { target.piece_size = best_piece_size(module.entry(), target.subgroup_size, isa); };
  // clang-format off
  run_passes(module, {
      kPreparation,
      pass::lower_images,
      pass::lower_dot_products,
      kOptimization,
      pass::widen_half,
      pass::lower_math,
      pass::lower_invocation_ids,
      pass::fold_ranges,
      pass::fold,
      pass::number_values,
      pass::merge_loads,
      pass::merge_stores,
      pass::pack_narrow_accesses,
      pass::hoist_invariants,
      pass::number_values,
      pass::remove_dead_code,
      pass::insert_pauses,
      {"choose_pieces", choose_pieces},
      pass::split_subgroups,
      pass::merge_workgroups,
  }, target, options);
  // clang-format on
}

}  // namespace

Program compile(Module& module, const Target& target, Isa isa, Output output, const PassOptions& options) {
  const std::array<uint32_t, 3> declared_size = module.interface.workgroup_size;
  const uint32_t declared_invocations = module.interface.invocations();
  lower_for(module, target, isa, options);
  Plan plan = make_plan(module, target.subgroup_size, isa);
  plan.workgroups = module.interface.invocations() / declared_invocations;
  plan.stresses_lanes = options.stress_lanes;

  llvm::LLVMContext context;
  context.setDiscardValueNames(output != Output::llvm);
  llvm::Module code("lanewise", context);
  CodeGenerator generator(code, isa);
  Program program{{.scratch_size = emit_kernel(code, module, plan),
                   .width = plan.width,
                   .polls = uint32_t{plan.polls},
                   .merged_workgroups = plan.workgroups}};
  module.interface.workgroup_size = declared_size;
  if (options.validate) {
    std::string problem;
    llvm::raw_string_ostream stream(problem);
    if (llvm::verifyModule(code, &stream)) internal_error("{}: the LLVM IR is invalid: {}", module.name, problem);
  }
  generator.run(output, program);
  return program;
}

}  // namespace lanewise::cpu
