#include "spirv/write/backend.h"

#include <algorithm>

#include "spirv/write/passes.h"
#include "spirv/write/writer.h"
#include "support/error.h"

namespace lanewise::to_spirv {
namespace {

constexpr Pass kFoldChoices = {"fold_choices", fold_choices};
constexpr Pass kFlattenBreaks = {"flatten_breaks", flatten_breaks};

// The budgets are large because most of an unrolled loop folds away.
constexpr UnrollingBudgets kUnrolling = {.wanted = 65536, .indexing = 16384};

// The driver optimises. These only take away what a front end added.
// clang-format off
constexpr std::array kFlattening = {
    pass::promote_variables,
    pass::inline_calls,
    pass::promote_variables,
    pass::fold,
    kFoldChoices,
    pass::remove_dead_code,
    pass::simplify_regions,
};
constexpr std::array kTidying = {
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
};
// clang-format on

// Such loops are unrolled only for people. A driver gets the hint instead.
bool asks_for_unrolling(const Instruction& it) {
  return it.op == Op::loop && it.attributes.unrolling == Unrolling::wanted;
}

// GLSL takes an atomic's type from its variable, and shared variables are declared unsigned.
bool has_atomic(const Attributes& attributes, Type type) {
  return attributes.space != Space::shared ||
         (!is_float(type) && attributes.combiner != Op::smin && attributes.combiner != Op::smax);
}

}  // namespace

Compiled compile(Shader& shader, Audience audience, const PassOptions& options) {
  Module& module = shader.module;
  if (module.interface.stage == Stage::kernel) fail("{}: an OpenCL kernel cannot become Vulkan's SPIR-V", module.name);
  const Target target{.unrolling = kUnrolling, .has_atomic = has_atomic};
  run_passes(module, kFlattening, target, options);
  if (audience == Audience::people && std::ranges::any_of(module.entry(), asks_for_unrolling))
    run_passes(module, std::array{pass::unroll_loops}, target, options);
  run_passes(module, kTidying, target, options);
  options.run_timed("lower_arithmetic", [&] { lower_arithmetic(module, audience); });
  run_passes(module, std::array{kFlattenBreaks, pass::promote_variables}, target, options);
  options.run_timed("index_accesses", [&] { index_accesses(shader); });
  run_passes(module, std::array{pass::number_values, pass::remove_dead_code}, target, options);
  Compiled compiled;
  options.run_timed("write", [&] { compiled = write_module(shader, audience); });
  return compiled;
}

}  // namespace lanewise::to_spirv
