// What all GPU back ends have in common: their result, and how they report on their steps.
#pragma once

#include <ostream>

#include "ir/constants.h"
#include "passes/pipeline.h"
#include "support/error.h"
#include "target/machine/passes.h"

namespace lanewise::machine {

// GPUs get large budgets for loop unrolling. An array that stays in memory because its loop was not unrolled costs far
// more than on a CPU, and each extra instruction takes far less time to compile.
inline constexpr UnrollingBudgets kUnrolling = {.wanted = 4096, .indexing = 16384};

// A compiled kernel, both as a family's binary and as the instructions that the binary was assembled from.
template <class Binary, class Code>
struct Compiled {
  Binary binary;
  Code code;
  // These are the offsets of 64-bit values in `binary.constants` to which a loader must add the address of the
  // constants. The output files have no place for these offsets.
  std::vector<uint32_t> relocations;
  // This is set if the kernel prints. It then takes a buffer for its messages as one extra resource; see
  // passes/lower/lower_prints.cpp.
  bool has_message_log = false;

  void take_constants(Constants constants) {
    binary.constants = std::move(constants.bytes);
    relocations = std::move(constants.relocations);
  }

  uint32_t instruction_count() const {
    size_t count = 0;
    for (const auto& block : code.blocks) count += block.size();
    return static_cast<uint32_t>(count);
  }
};

// Prints a family's machine IR if the options ask to see it after this step.
template <class Selected>
void dump_after(std::string_view step, const Selected& selected, const PassOptions& options) {
  if (options.dumps_after(step)) *options.log << "; after " << step << '\n' << print(selected);
}

// Runs a step that changes `selected`, and times it and prints its result as the options ask.
template <class Selected>
void run_step(std::string_view step, const Selected& selected, const PassOptions& options,
              const std::function<void()>& action) {
  options.run_timed(step, action);
  dump_after(step, selected, options);
}

// Prints and checks the allocated program as the options ask.
template <class Selected>
void review_allocation(const Selected& selected, const PerBank<RegisterFile>& files, const PassOptions& options) {
  dump_after("allocate", selected, options);
  if (!options.validate) return;
  if (const std::optional<std::string> fault = check_allocation(selected.program, files))
    internal_error("after allocation: {}", *fault);
}

}  // namespace lanewise::machine
