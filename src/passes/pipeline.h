// Runs lists of passes, and provides the two lists that the back ends share.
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
  bool stress_lanes = false;      // on the CPU, inactive lanes hold garbage and every guess fails

  bool dumps_after(std::string_view name) const;
  void run_timed(std::string_view name, const std::function<void()>& action) const;
};

// Throws an InputError if no pass has this name.
const Pass& pass_named(std::string_view name);

void run_passes(Module& module, std::span<const Pass> passes, const Target& target, const PassOptions& options = {});

// Inlines everything but the pure functions that the target keeps, lowers image operations, and adds the bounds checks
// that the target asks for.
void prepare(Module& module, const Target& target, const PassOptions& options = {});
// Runs prepare(), then the optimisations that help every back end.
void optimize(Module& module, const Target& target, const PassOptions& options = {});

}  // namespace lanewise
