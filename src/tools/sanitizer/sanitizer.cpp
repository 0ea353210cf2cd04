#include "tools/sanitizer/sanitizer.h"

#include <fmt/ranges.h>

#include <set>

#include "ir/text.h"
#include "runtime/variant_cache.h"
#include "support/error.h"
#include "tools/finding_sink.h"
#include "tools/hash.h"
#include "tools/sanitizer/instrument.h"
#include "tools/sanitizer/instrumented_dispatch.h"
#include "tools/sweep/origin.h"
#include "tools/sweep/sweep.h"

namespace lanewise::sanitizer {
namespace {

using Verdict = DispatchOutcome::Verdict;

// Under the sanitizer, dispatches run one at a time, so all those of a process can share this state.
struct Process {
  std::mutex mutex;
  ShadowMemory shadow;
  ReservedMemory marks;
  std::set<std::string> reported;
  std::set<Verdict> noted;
  uint64_t dispatches = 0;
  // For each Occurrence::hash, this counts the dispatches so far that had it.
  std::map<std::string, uint64_t> occurrences;
};

Process& this_process() {
  // This is never destroyed, since a queue may still be running as the program exits.
  static auto* const kProcess = new Process;
  return *kProcess;
}

Occurrence next_occurrence(std::string_view in_common) {
  const std::string hash = hash_of(in_common);
  return {hash, this_process().occurrences[hash]++};
}

std::string bindings_of(const Interface& interface) {
  std::string text;
  for (const Resource& it : interface.resources)
    text += fmt::format("{} {} {} {}\n", name_of(it.kind), it.set, it.binding, it.count);
  return text;
}

// A variant is the shader as instrumented and compiled for one way in which its buffers overlap.
struct Variant {
  InstrumentedLayout plan;
  std::unique_ptr<Kernel> kernel;
};

uint32_t workgroups_in(const Dispatch& dispatch) {
  const auto [x, y, z] = dispatch.workgroup_count;
  if (static_cast<double>(x) * y * z > INT32_MAX)
    fail("the sanitizer takes at most {} workgroups in a dispatch", INT32_MAX);
  return x * y * z;
}

// Holds what all the kernels of one sanitizing engine share.
struct Setup {
  std::shared_ptr<const Engine> inner;
  Options options;
  Suppressions suppressions;
};

// This is the kernel that the sanitizing engine returns. Which buffers need shadow memory depends on which of them
// overlap, so it instruments and compiles the shader only when it is dispatched.
class SanitizedKernel final : public Kernel {
 public:
  SanitizedKernel(Module module, const CompileRequest& request, std::shared_ptr<const Setup> setup)
      : Kernel(module.interface, {}),
        module_(std::move(module)),
        request_{.target = request.target, .passes = request.passes, .cache_folder = request.cache_folder},
        setup_(std::move(setup)),
        context_(request.context != nullptr ? *request.context : ShaderContext()),
        module_hash_(is_compared() ? hash_of(print_module(module_)) : ""),
        flattening_(flatten(module_, request.target, request.passes, context_.is_drawn)),
        smallest_writes_(is_drawn() ? std::vector<uint32_t>(interface().resources.size())
                                    : smallest_writes_of(module_)) {}

  void run(const Dispatch& dispatch) const override {
    if (std::ranges::count(dispatch.workgroup_count, 0) != 0) return;
    const std::scoped_lock lock(this_process().mutex);
    if (!is_drawn()) ++this_process().dispatches;
    try {
      note(check(dispatch));
    } catch (const std::exception& error) {
      // The program may carry on without this dispatch, so the journal must show that it was not checked.
      note({Verdict::failed, error.what()});
      throw;
    }
  }

 protected:
  void run_row(const Arguments&, std::byte*, const Row&) const override { internal_error("only a variant has code"); }

 private:
  bool is_drawn() const { return context_.is_drawn; }
  bool is_compared() const { return (options_.sweep == Sweep::first || options_.sweep == Sweep::later) && !is_drawn(); }

  DispatchOutcome check(Dispatch dispatch) const {
    Process& process = this_process();
    const ShadowLayout layout(interface(), smallest_writes_, dispatch.resources);
    const std::shared_ptr<const Variant> variant = variant_for(layout);
    std::optional<Regions> regions;
    std::optional<Footprint> footprint;
    if (is_compared() || std::ranges::count(variant->plan.sites, Site::Kind::address, &Site::kind) != 0)
      regions.emplace(interface(), dispatch);
    if (regions && is_compared()) footprint.emplace(*regions, process.marks);
    // One thread runs the dispatch, because atomics must happen in the same order in every run of a sweep.
    if (is_compared()) dispatch.threads = 1;
    const EventCollector::CheckedDispatch checked{module_,
                                                  context_,
                                                  variant->plan,
                                                  dispatch,
                                                  request_.target.subgroup_size,
                                                  process.shadow.prepare(layout.plane_bytes(), workgroups_in(dispatch)),
                                                  options_.time_limit,
                                                  regions ? &*regions : nullptr,
                                                  footprint ? &*footprint : nullptr};
    const InstrumentedDispatch instrumented(*variant->kernel, checked, layout, process.shadow);
    instrumented.run(dispatch);
    for (const Finding& finding : instrumented.findings()) report(finding, dispatch.sink);
    if (is_compared()) return compare(checked, instrumented);
    return {is_drawn() ? Verdict::drawn : Verdict::checked};
  }

  DispatchOutcome compare(const EventCollector::CheckedDispatch& checked,
                          const InstrumentedDispatch& instrumented) const {
    const Dispatch& dispatch = checked.dispatch;
    if (instrumented.has_timed_out() || (dispatch.cancelled != nullptr && *dispatch.cancelled))
      return {Verdict::not_compared, "it was stopped"};
    if (checked.plan.has_untraced_images) return {Verdict::not_compared, "it chooses among images of several bindings"};
    const std::string call = fmt::format("{} {} {}", module_hash_, dispatch.workgroup_count, dispatch.first_workgroup);
    try {
      return sweep({next_occurrence(call), next_occurrence(bindings_of(interface())), request_.target.subgroup_size,
                    instrumented.has_printed(), *checked.regions, *checked.footprint},
                   options_);
    } catch (const std::runtime_error& error) {
      return {Verdict::failed, error.what()};
    }
  }

  std::shared_ptr<const Variant> variant_for(const ShadowLayout& layout) const {
    return variants_.find_or_make({layout.granules(), layout.has_wide_planes()}, [&] { return make_variant(layout); });
  }

  std::shared_ptr<const Variant> make_variant(const ShadowLayout& layout) const {
    Module module = module_.clone();
    const InstrumentOptions request{.subgroup_size = request_.target.subgroup_size,
                                    .robustness = context_.robustness,
                                    .has_time_limit = options_.time_limit != 0,
                                    .marks = is_compared(),
                                    .has_wide_planes = layout.has_wide_planes(),
                                    .granules = layout.granules()};
    InstrumentedLayout plan = instrument(module, flattening_, request);
    std::unique_ptr<Kernel> kernel = setup_->inner->make_kernel(
        std::move(module), {.target = {request.subgroup_size, BoundsChecks::none, request_.target.known_states},
                            .passes = request_.passes,
                            .cache_folder = request_.cache_folder});
    return std::make_shared<Variant>(std::move(plan), std::move(kernel));
  }

  void report(const Finding& finding, Sink* sink) const {
    if (setup_->suppressions.cover(finding)) return;
    if (!options_.journal.empty()) append(options_.journal, finding);
    if (auto* collector = dynamic_cast<FindingSink*>(sink)) return collector->collect(finding);
    const bool is_new = this_process().reported.insert(finding.identity()).second;
    if (is_new && sink != nullptr && options_.sweep == Sweep::none) sink->diagnose(finding.text());
  }

  // Appends a dispatch's outcome to the journal. `lanewise check` counts the outcomes, so under it every dispatch gets
  // an entry. For draws and for other commands, each verdict is written only once, to show that something was checked.
  void note(DispatchOutcome comparison) const {
    const bool is_counted = options_.sweep != Sweep::none && !is_drawn();
    if (options_.journal.empty() || (!is_counted && !this_process().noted.insert(comparison.verdict).second)) return;
    comparison.file = module_.files.empty() ? module_.name : module_.files[0];
    if (!comparison.text.empty())
      comparison.text = fmt::format("{}: {}", name_of_work(comparison.file), comparison.text);
    append(options_.journal, comparison);
  }

  std::string name_of_work(const std::string& file) const {
    if (is_drawn()) return "a draw with " + file;
    const bool is_kernel = interface().stage == Stage::kernel;
    return fmt::format("dispatch {} of {}{}{}", this_process().dispatches, file,
                       is_kernel ? fmt::format(", kernel '{}'", module_.entry().name()) : "",
                       current_origin().label_text());
  }

  Module module_;
  CompileRequest request_;
  std::shared_ptr<const Setup> setup_;
  const Options& options_ = setup_->options;
  ShaderContext context_;
  std::string module_hash_;
  FlattenResult flattening_;
  std::vector<uint32_t> smallest_writes_;
  mutable VariantCache<std::pair<std::vector<uint32_t>, bool>, const Variant> variants_;
};

// Wraps another engine, and instruments each module before that engine compiles it.
class SanitizingEngine final : public Engine {
 public:
  explicit SanitizingEngine(Setup setup)
      : Engine(setup.inner->info()), setup_(std::make_shared<const Setup>(std::move(setup))) {}

  std::unique_ptr<Kernel> make_kernel(Module module, const CompileRequest& request) const override {
    CompileRequest with_calls = request;
    with_calls.target.has_calls = info().has_calls;
    return std::make_unique<SanitizedKernel>(std::move(module), with_calls, setup_);
  }

 private:
  std::shared_ptr<const Setup> setup_;
};

}  // namespace

std::string name_of_module(std::span<const std::byte> spirv) { return "shader-" + hash_of(spirv).substr(0, 8); }

std::shared_ptr<const Engine> wrap(std::shared_ptr<const Engine> inner, const Options& options) {
  if (inner->info().is_simulated)
    fail("the sanitizer runs on cpu and interp, and the target is {}", inner->info().name);
  Suppressions suppressions = options.suppressions.empty() ? Suppressions() : Suppressions(options.suppressions);
  return std::make_shared<SanitizingEngine>(Setup{std::move(inner), options, std::move(suppressions)});
}

}  // namespace lanewise::sanitizer
