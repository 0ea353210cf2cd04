#include "spirv/write/backend.h"

#include <algorithm>

#include "spirv/write/passes.h"
#include "spirv/write/writer.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

constexpr Pass kFoldChoices = {"fold_choices", Pass::Need::required, fold_choices};
constexpr Pass kFlattenBreaks = {"flatten_breaks", Pass::Need::required, flatten_breaks};

// The budgets are large because most of an unrolled loop folds away.
constexpr UnrollingBudgets kUnrolling = {.wanted = 65536, .indexing = 16384};

// Returns whether this is a loop that asks to be unrolled. Such loops are unrolled here only for Audience::people.
// Otherwise the request is passed on to the driver as a hint.
bool asks_for_unrolling(const Instruction& it) {
  return it.op == Op::loop && it.attributes.unrolling == Unrolling::wanted;
}

// Returns whether an atomic can be written directly. GLSL takes an atomic's type from its variable, and shared
// variables are declared unsigned, so shared memory has no atomics on floats and no signed minimum or maximum.
bool has_atomic(const Attributes& attributes, Type type) {
  return attributes.space != Space::shared ||
         (!is_float(type) && attributes.combiner != Op::smin && attributes.combiner != Op::smax);
}

}  // namespace

Compiled compile(Shader& shader, Audience audience, const PassOptions& options) {
  Module& module = shader.module;
  if (module.interface.stage == Stage::kernel) fail("{}: an OpenCL kernel cannot become Vulkan's SPIR-V", module.name);
  const Target target{.unrolling = kUnrolling, .has_atomic = has_atomic};
  const auto unroll_for_people = [&] {
    if (audience == Audience::people && std::ranges::any_of(module.entry(), asks_for_unrolling))
      run_passes(module, {pass::unroll_loops}, target, options);
  };
  // The driver will optimise, so these steps only take away what a front end added.
  // clang-format off
  run_passes(module, {
      kInlining,
      pass::lower_dot_products,
      pass::fold,
      kFoldChoices,
      pass::remove_dead_code,
      pass::simplify_regions,
      {"unroll_for_people", unroll_for_people},
      pass::simplify_regions,
      pass::fold,
      pass::number_values,
      pass::remove_dead_code,
      pass::convert_ifs,
      kFoldChoices,
      pass::fold_ranges,
      pass::fold,
      pass::remove_dead_code,
      pass::infer_floats,
      pass::fold,
      kFoldChoices,
      pass::find_constant_tables,
      pass::lower_atomics,
      pass::simplify_regions,
      pass::fold,
      pass::number_values,
      pass::remove_dead_code,
      {"lower_arithmetic", [&] { lower_arithmetic(module, audience); }},
      kFlattenBreaks,
      pass::promote_variables,
      {"index_accesses", [&] { index_accesses(shader); }},
      pass::number_values,
      pass::remove_dead_code,
  }, target, options);
  // clang-format on
  Compiled compiled;
  options.run_timed("write", [&] { compiled = write_module(shader, audience); });
  return compiled;
}

}  // namespace lanewise::to_spirv
