// Runs pipelines. A pipeline is one list of steps, kept in the folder of its target. The parts that several pipelines
// share are declared here.
#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "passes/passes.h"

namespace lanewise {

// These options help with debugging and testing the compiler itself.
struct PassOptions {
  bool validate = false;  // after each pass
  bool time = false;
  std::vector<std::string> skip;
  std::vector<std::string> dump_after;
  std::ostream* log = nullptr;    // receives times and dumps
  bool stress_registers = false;  // gives a GPU so few registers that nearly anything spills
  // On the CPU, this fills inactive lanes with garbage, and fails every run-time test of a guessed stride.
  bool stress_lanes = false;

  bool dumps_after(std::string_view name) const;
  void run_timed(std::string_view name, const std::function<void()>& action) const;
};

// One entry of a pipeline: a pass, a shared list of passes, or an action that only this pipeline needs.
struct PipelineStep {
  // NOLINTBEGIN(google-explicit-constructor): a pipeline is written as a plain list
  PipelineStep() = default;  // does nothing
  PipelineStep(const Pass& pass) : passes(&pass, 1) {}
  PipelineStep(std::span<const Pass> list) : passes(list) {}
  PipelineStep(std::string_view its_name, std::function<void()> its_action)
      : name(its_name), action(std::move(its_action)) {}
  // NOLINTEND(google-explicit-constructor)

  std::span<const Pass> passes;
  std::string_view name;
  std::function<void()> action;
};

// Turns a shader into one function, whose variables are SSA values where they can be.
extern const std::span<const Pass> kInlining;
// Inlines everything but the pure functions that the target keeps, traces pointers, and adds the bounds checks that the
// target asks for.
extern const std::span<const Pass> kPreparation;
// Holds the optimisations that help every back end. It needs kPreparation before it.
extern const std::span<const Pass> kOptimization;

void run_passes(Module& module, std::initializer_list<PipelineStep> pipeline, const Target& target,
                const PassOptions& options = {});

// Runs the general passes, and none that belong to one back end. `lanewise compile --target ir` shows the result.
void optimize(Module& module, const Target& target, const PassOptions& options = {});

// Throws an InputError if no pass has this name.
const Pass& pass_named(std::string_view name);
// Throws an InputError unless an optional pass has this name.
void check_can_skip(std::string_view name);

}  // namespace lanewise
