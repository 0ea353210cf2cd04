#include "passes/pipeline.h"

#include <algorithm>
#include <chrono>
#include <ostream>

#include "ir/text.h"
#include "ir/validate.h"
#include "support/error.h"

namespace lanewise {
namespace {

constexpr std::array kEveryPass = {
#define PASS(name) pass::name,
#include "passes/passes.def"
#undef PASS
};

// clang-format off
constexpr std::array kPreparation = {
    pass::promote_variables,  // before inlining multiplies the variables
    pass::inline_calls,
    pass::specialize_subgroups,
    pass::promote_variables,
    pass::resolve_pointers,
    pass::check_bounds,
    pass::lower_images,
    pass::lower_zero_products,
};

constexpr std::array kOptimization = {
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
  options.run_timed(pass.name, [&] { pass.run(module, target); });
  if (options.dumps_after(pass.name)) *options.log << "; after " << pass.name << '\n' << print_module(module);
  if (!options.validate) return;
  if (const std::optional<Violation> violation = validate(module)) {
    internal_error("{}: after {}: {}", module.describe(violation->location), pass.name, violation->cause);
  }
}

}  // namespace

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

void run_passes(Module& module, std::span<const Pass> passes, const Target& target, const PassOptions& options) {
  try {
    for (const Pass& pass : passes) {
      if (!lists(options.skip, pass.name)) run_pass(module, pass, target, options);
    }
  } catch (const InputError& limit) {
    fail("{}: {}", module.name, limit.what());
  }
}

void prepare(Module& module, const Target& target, const PassOptions& options) {
  run_passes(module, kPreparation, target, options);
}

void optimize(Module& module, const Target& target, const PassOptions& options) {
  prepare(module, target, options);
  run_passes(module, kOptimization, target, options);
}

}  // namespace lanewise
