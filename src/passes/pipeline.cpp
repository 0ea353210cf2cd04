#include "passes/pipeline.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <ostream>

#include "ir/text.h"
#include "ir/validate.h"
#include "support/error.h"
#include "support/error_place.h"

namespace lanewise {
namespace {

constexpr std::array kEveryPass = {
#define PASS(name, need) pass::name,
#include "passes/passes.def"
#undef PASS
};

// clang-format off
constexpr std::array kInliningPasses = {
    pass::promote_variables,  // before inlining multiplies the variables
    pass::inline_calls,
    pass::promote_variables,
};

constexpr std::array kPreparationPasses = {
    pass::promote_variables,
    pass::inline_calls,
    pass::specialize_subgroups,
    pass::promote_variables,
    pass::resolve_pointers,
    pass::check_bounds,
    pass::lower_zero_products,
};

constexpr std::array kOptimizationPasses = {
    pass::simplify_regions,
    pass::narrow_offsets,
    pass::narrow_integers,
    pass::fold,
    pass::remove_dead_code,
    pass::simplify_regions,
    pass::convert_ifs,
    pass::hoist_invariants,
    pass::unroll_loops,
    pass::promote_variables,  // arrays whose indices have become constants
    pass::resolve_pointers,
    pass::narrow_offsets,
    pass::find_constant_tables,
    pass::flatten_variables,
    pass::simplify_regions,
    pass::fold_ranges,
    pass::fold,
    pass::number_values,
    pass::remove_dead_code,
    pass::convert_ifs,
};
// clang-format on

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void run_pass(Module& module, const Pass& pass, const Target& target, const PassOptions& options) {
  options.run_timed(pass.name, [&] { with_place(module.name, [&] { pass.run(module, target); }); });
  if (options.dumps_after(pass.name)) *options.log << "; after " << pass.name << '\n' << print_module(module);
  if (!options.validate) return;
  if (const std::optional<Violation> violation = validate(module)) {
    internal_error("{}: after {}: {}", module.describe(violation->location), pass.name, violation->cause);
  }
}

}  // namespace

constinit const std::span<const Pass> kInlining = kInliningPasses;
constinit const std::span<const Pass> kPreparation = kPreparationPasses;
constinit const std::span<const Pass> kOptimization = kOptimizationPasses;

bool PassOptions::dumps_after(std::string_view name) const { return lists(dump_after, name); }

void PassOptions::run_timed(std::string_view name, const std::function<void()>& action) const {
  const auto start = std::chrono::steady_clock::now();
  action();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  if (time) *log << fmt::format("{:<24}{:9.3f} ms\n", name, elapsed.count());
}

const Pass& pass_named(std::string_view name) {
  const auto* found = std::ranges::find(kEveryPass, name, &Pass::name);
  if (found == kEveryPass.end()) fail("there is no pass named '{}'", name);
  return *found;
}

void check_can_skip(std::string_view name) {
  std::vector<std::string> optional;
  for (const Pass& pass : kEveryPass) {
    if (pass.need == Pass::Need::optional) optional.emplace_back(pass.name);
  }
  if (!lists(optional, name))
    fail("'{}' cannot be skipped; every step is required but these: {}", name, fmt::join(optional, ", "));
}

void run_passes(Module& module, std::initializer_list<PipelineStep> pipeline, const Target& target,
                const PassOptions& options) {
  for (const PipelineStep& step : pipeline) {
    if (step.action) options.run_timed(step.name, step.action);
    for (const Pass& pass : step.passes) {
      if (!lists(options.skip, pass.name)) run_pass(module, pass, target, options);
    }
  }
}

void optimize(Module& module, const Target& target, const PassOptions& options) {
  run_passes(module, {kPreparation, pass::lower_images, kOptimization}, target, options);
}

}  // namespace lanewise
