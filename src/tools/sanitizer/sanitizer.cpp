#include "tools/sanitizer/sanitizer.h"

#include <fmt/format.h>

#include <set>

#include "runtime/allocations.h"
#include "runtime/variant_cache.h"
#include "support/error.h"
#include "tools/dispatch_names.h"
#include "tools/hash.h"
#include "tools/journal.h"
#include "tools/reporter.h"
#include "tools/sanitizer/draw_scope.h"
#include "tools/sanitizer/instrumented_dispatch.h"
#include "tools/sanitizer/pointers.h"
#include "tools/sanitizer/values/checks.h"
#include "tools/sweep/origin.h"

namespace lanewise::sanitizer {
namespace {

using Verdict = DispatchOutcome::Verdict;

// Under the sanitizer, dispatches run one at a time, so all those of a process can share this state.
struct Process {
  std::mutex mutex;
  std::set<Verdict> noted;
  uint64_t dispatches = 0;
};

Process& this_process() {
  // This is never destroyed, since a queue may still be running as the program exits.
  static auto* const kProcess = new Process;
  return *kProcess;
}

// A variant is the shader as instrumented and compiled for one choice of InstrumentOptions.
struct Variant {
  std::shared_ptr<const ShaderInfo> shader;  // The plan points to this.
  InstrumentedLayout plan;
  std::unique_ptr<Kernel> kernel;
};

void check_size(const Dispatch& dispatch) {
  const auto [x, y, z] = dispatch.workgroup_count;
  if (static_cast<double>(x) * y * z > INT32_MAX)
    fail("the sanitizer takes at most {} workgroups in a dispatch", INT32_MAX);
}

// Says for each resource, and last for memory that is reached by address, whether the shader reads it.
std::vector<bool> find_reads(const Module& module) {
  const Function& function = module.entry();
  std::vector<bool> is_read(module.interface.resources.size() + 1);
  for (const Instruction& it : function) {
    if (!reads_memory(it)) continue;
    const Instruction* descriptor = descriptor_used_by(function, it);
    if (descriptor != nullptr) is_read[descriptor->attributes.index] = true;
    if (may_point_into_buffer(module, it)) is_read.back() = true;
  }
  return is_read;
}

// Holds what all the kernels of one sanitizing engine share.
struct Setup {
  std::shared_ptr<const Engine> inner;
  Options options;
  Reporter reporter;
};

// This is the kernel that the sanitizing engine returns. Which checks are needed depends on what is bound, so it
// instruments and compiles the shader only when it is dispatched.
class SanitizedKernel final : public Kernel {
 public:
  SanitizedKernel(Module module, const CompileRequest& request, std::shared_ptr<const Setup> setup)
      : Kernel(module.interface, {}),
        module_(std::move(module)),
        request_{.target = request.target, .passes = request.passes, .cache_folder = request.cache_folder},
        setup_(std::move(setup)),
        context_(request.context != nullptr ? *request.context : ShaderContext()),
        flattening_(flatten(module_, request.target, request.passes)),
        info_(std::make_shared<const ShaderInfo>(module_, context_)),
        pointers_(pointers_in(module_)),
        is_read_(find_reads(module_)),
        may_be_unwritten_(is_read_.size()) {}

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

  DispatchOutcome check(const Dispatch& dispatch) const {
    check_size(dispatch);
    TouchSink* sink = current_origin().touches;
    const DispatchMemory memory(interface(), dispatch, pointers_, sink);
    const InstrumentOptions options = options_for(dispatch, memory);
    const std::shared_ptr<const Variant> variant =
        variants_.find_or_make(options, [&] { return make_variant(options); });

    std::optional<RaceScope> own_races;
    RaceScope& races = is_drawn() && DrawScope::current() != nullptr ? *DrawScope::current() : own_races.emplace();
    races.plans.insert(variant);
    const Describer describer{module_,
                              variant->plan,
                              *info_,
                              dispatch,
                              request_.target.subgroup_size,
                              options_.time_limit,
                              name_of_command(*info_, this_process().dispatches, dispatch.workgroup_count)};
    const InstrumentedDispatch instrumented(interface(), *variant->kernel, describer, memory, races);
    instrumented.run(dispatch);
    for (const Finding& finding : instrumented.findings()) setup_->reporter.report(finding, dispatch.sink);
    if (sink != nullptr) {
      const std::shared_ptr<Touches> touches = instrumented.touches();
      touches->shader = info_;
      touches->command = describer.command;
      sink->add(touches);
    }
    return {is_drawn() ? Verdict::drawn : Verdict::checked};
  }

  // Memory that has once had unwritten bytes is looked at ever after, so that the shader is seldom compiled again.
  InstrumentOptions options_for(const Dispatch& dispatch, const DispatchMemory& memory) const {
    for (uint32_t index = 0; index < is_read_.size(); ++index) {
      const std::optional<uint32_t> resource = index + 1 < is_read_.size() ? std::optional(index) : std::nullopt;
      if (is_read_[index] && !may_be_unwritten_[index]) may_be_unwritten_[index] = memory.may_be_unwritten(resource);
    }
    return {.has_time_limit = options_.time_limit != 0,
            .may_be_unwritten = may_be_unwritten_,
            .permissions = permissions_of(interface()),
            .may_lack_descriptors = may_lack_descriptors(interface(), dispatch)};
  }

  std::shared_ptr<const Variant> make_variant(const InstrumentOptions& options) const {
    Module module = module_.clone();
    const Target target{request_.target.subgroup_size, BoundsChecks::none, request_.target.known_states};
    InstrumentedLayout plan = instrument(module, {options, flattening_, *info_, target, request_.passes});
    std::unique_ptr<Kernel> kernel = setup_->inner->make_kernel(
        std::move(module), {.target = target, .passes = request_.passes, .cache_folder = request_.cache_folder});
    return std::make_shared<Variant>(info_, std::move(plan), std::move(kernel));
  }

  // Appends a dispatch's outcome to the journal, from which they are counted. A draw runs its stages many times, so for
  // draws each verdict is written only once, to show that something was checked.
  void note(DispatchOutcome comparison) const {
    if (options_.journal.empty() || (is_drawn() && !this_process().noted.insert(comparison.verdict).second)) return;
    append(options_.journal, with_name(std::move(comparison), module_, this_process().dispatches, is_drawn()));
  }

  Module module_;
  CompileRequest request_;
  std::shared_ptr<const Setup> setup_;
  const Options& options_ = setup_->options;
  ShaderContext context_;
  FlattenResult flattening_;
  std::shared_ptr<const ShaderInfo> info_;
  DispatchMemory::Pointers pointers_;
  std::vector<bool> is_read_;
  mutable std::vector<bool> may_be_unwritten_;  // The process's mutex guards this.
  mutable VariantCache<InstrumentOptions, const Variant> variants_;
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
  LockedAllocations().start_quarantine();
  return std::make_shared<SanitizingEngine>(Setup{std::move(inner), options, Reporter(options)});
}

}  // namespace lanewise::sanitizer
