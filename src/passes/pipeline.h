#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "passes/passes.h"

namespace lanewise {

// Aids for working on the compiler.
struct PassOptions {
  bool validate = false;  // after each pass
  bool time = false;
  std::vector<std::string> skip;
  std::vector<std::string> dump_after;
  std::ostream* log = nullptr;    // receives times and dumps
  bool stress_registers = false;  // a GPU has so few that nearly anything spills
  bool stress_lanes = false;      // on the CPU, inactive lanes hold garbage and every guess fails

  bool dumps_after(std::string_view name) const;
  void run_timed(std::string_view name, const std::function<void()>& action) const;
};

// Fails if there is none of this name.
const Pass& pass_named(std::string_view name);

void run_passes(Module& module, std::span<const Pass> passes, const Target& target, const PassOptions& options = {});

// Leaves one function and the pure ones that the target keeps, with no image operations and with the bounds checks that
// the target asks for.
void prepare(Module& module, const Target& target, const PassOptions& options = {});
// Prepares, then does what helps every back end.
void optimize(Module& module, const Target& target, const PassOptions& options = {});

}  // namespace lanewise
