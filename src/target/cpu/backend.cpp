#include "target/cpu/backend.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "support/error.h"
#include "target/cpu/emit.h"
#include "target/cpu/machine_code.h"
#include "target/cpu/pack_workgroups.h"

namespace lanewise::cpu {
namespace {

// clang-format off
constexpr std::array kLowering = {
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
};
// clang-format on

}  // namespace

Program compile(Module& module, const Target& target, const Options& options, const PassOptions& pass_options) {
  Target with_calls = target;
  with_calls.has_calls = true;
  optimize(module, with_calls, pass_options);
  run_passes(module, kLowering, target, pass_options);
  Target in_pieces = target;
  in_pieces.piece_size = best_piece_size(module.entry(), target.subgroup_size, options.isa);
  run_passes(module, {&pass::split_subgroups, 1}, in_pieces, pass_options);
  const std::array<uint32_t, 3> declared_size = module.interface.workgroup_size;
  const uint32_t packed = pack_workgroups(module, options.isa);
  if (packed > 1) run_passes(module, std::array{pass::fold, pass::number_values}, target, pass_options);
  Plan plan = make_plan(module, target.subgroup_size, options.isa);
  plan.workgroups = packed;
  plan.stresses_lanes = pass_options.stress_lanes;

  llvm::LLVMContext context;
  context.setDiscardValueNames(options.output != Output::llvm);
  llvm::Module code("lanewise", context);
  CodeGenerator generator(code, options.isa);
  Program program{.scratch_size = emit_kernel(code, module, plan), .width = plan.width, .polls = plan.polls};
  module.interface.workgroup_size = declared_size;
  if (pass_options.validate) {
    std::string problem;
    llvm::raw_string_ostream stream(problem);
    if (llvm::verifyModule(code, &stream)) internal_error("{}: the LLVM IR is invalid: {}", module.name, problem);
  }
  generator.run(options.output, program);
  return program;
}

}  // namespace lanewise::cpu
