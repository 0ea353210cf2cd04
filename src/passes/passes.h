// Declares every pass that passes.def lists.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "passes/target.h"

namespace lanewise {

// Describes one transformation of a module, under the name by which it is dumped or skipped.
struct Pass {
  // Says whether a pass only optimises, and so may be skipped.
  enum class Need : uint8_t { optional, required };

  std::string_view name;
  Need need;
  void (*run)(Module& module, const Target& target);
};

#define PASS(name, need) void name(Module& module, const Target& target);
#include "passes/passes.def"
#undef PASS

// Pipelines are lists of these constants: `pass::fold` pairs fold() with its name.
namespace pass {
#define PASS(name, need) inline constexpr Pass name{#name, Pass::Need::need, lanewise::name};
#include "passes/passes.def"
#undef PASS
}  // namespace pass

}  // namespace lanewise
