#include "tools/sweep/sweep.h"

#include "support/error.h"
#include "tools/dispatch_names.h"
#include "tools/sanitizer/sanitizer.h"
#include "tools/sweep/swept_dispatch.h"

namespace lanewise::sweep {
namespace {

// Under the sweep, dispatches run one at a time, so all those of a process can share this.
struct Process {
  std::mutex mutex;
  History history;
};

Process& this_process() {
  // This is never destroyed, since a queue may still be running as the program exits.
  static auto* const kProcess = new Process;
  return *kProcess;
}

// Holds what all the kernels of one engine share.
struct Setup {
  std::shared_ptr<const Engine> sanitizing;
  std::shared_ptr<const Engine> plain;
  sanitizer::Options options;
  sanitizer::Reporter reporter{options};
};

class SweptKernel final : public Kernel {
 public:
  SweptKernel(Module module, const CompileRequest& request, std::shared_ptr<const Setup> setup)
      : Kernel(module.interface, {}),
        module_(module.clone()),
        request_{.target = request.target, .passes = request.passes, .cache_folder = request.cache_folder},
        context_(request.context != nullptr ? *request.context : ShaderContext()),
        setup_(std::move(setup)),
        sanitized_(setup_->sanitizing->make_kernel(std::move(module), request)) {}

  void run(const Dispatch& dispatch) const override {
    const auto [x, y, z] = dispatch.workgroup_count;
    const double workgroups = static_cast<double>(x) * y * z;
    // The sanitizer does nothing for the one, and refuses the other.
    if (workgroups == 0 || workgroups > INT32_MAX) {
      sanitized_->run(dispatch);
      return;
    }
    const std::scoped_lock lock(this_process().mutex);
    const std::unique_ptr<SweptDispatch> swept = judge(dispatch, this_process().history);
    const std::optional<double> time_to_hang = swept ? swept->time_to_hang() : std::nullopt;
    time_to_hang ? run_briefly(dispatch, *time_to_hang) : sanitized_->run(dispatch);
    if (swept) swept->finish();
  }

 protected:
  void run_row(const Arguments&, std::byte*, const Row&) const override { internal_error("only a variant has code"); }

 private:
  // Sanitizes a dispatch that is sure to hang, without waiting for the user's time limit.
  void run_briefly(const Dispatch& dispatch, double seconds) const {
    sanitizer::Options options = setup_->options;
    options.time_limit = options.time_limit != 0 ? std::min(options.time_limit, seconds) : seconds;
    CompileRequest request = request_;
    request.context = &context_;
    sanitizer::wrap(setup_->plain, options)->make_kernel(module_.clone(), request)->run(dispatch);
  }

  // Returns null if the dispatch could not be judged. It must still run, since the program relies on its results.
  std::unique_ptr<SweptDispatch> judge(const Dispatch& dispatch, History& history) const {
    ++history.dispatches;
    try {
      // Programs make many pipelines that they never use, so the shader is prepared only now.
      if (!shader_) shader_ = std::make_unique<ReplayedShader>(module_.clone(), request_, context_, setup_->plain);
      auto swept = std::make_unique<SweptDispatch>(*shader_, dispatch, setup_->options, setup_->reporter, history);
      swept->judge();
      return swept;
    } catch (const std::exception& error) {
      const sanitizer::DispatchOutcome outcome{sanitizer::DispatchOutcome::Verdict::failed, error.what()};
      append(setup_->options.journal, with_name(outcome, module_, history.dispatches));
      return nullptr;
    }
  }

  Module module_;
  CompileRequest request_;
  ShaderContext context_;
  std::shared_ptr<const Setup> setup_;
  std::unique_ptr<Kernel> sanitized_;
  mutable std::unique_ptr<ReplayedShader> shader_;
};

class SweepingEngine final : public Engine {
 public:
  explicit SweepingEngine(std::shared_ptr<const Setup> setup)
      : Engine(setup->plain->info()), setup_(std::move(setup)) {}

  // Vertices and fragments have no order, and may be shaded twice, so the stages of a draw are only sanitized.
  std::unique_ptr<Kernel> make_kernel(Module module, const CompileRequest& request) const override {
    if (request.context != nullptr && request.context->is_drawn)
      return setup_->sanitizing->make_kernel(std::move(module), request);
    return std::make_unique<SweptKernel>(std::move(module), request, setup_);
  }

 private:
  std::shared_ptr<const Setup> setup_;
};

}  // namespace

std::shared_ptr<const Engine> wrap(std::shared_ptr<const Engine> sanitizing, std::shared_ptr<const Engine> plain,
                                   const sanitizer::Options& options) {
  return std::make_shared<SweepingEngine>(
      std::make_shared<const Setup>(std::move(sanitizing), std::move(plain), options));
}

}  // namespace lanewise::sweep
