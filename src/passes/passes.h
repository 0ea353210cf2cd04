// Declares every pass that passes.def lists.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "passes/target.h"

namespace lanewise {

struct Pass {
  std::string_view name;
  void (*run)(Module& module, const Target& target);
};

#define PASS(name) void name(Module& module, const Target& target);
#include "passes/passes.def"
#undef PASS

// Pipelines are lists of these constants: `pass::fold` pairs fold() with its name.
namespace pass {
#define PASS(name) inline constexpr Pass name{#name, lanewise::name};
#include "passes/passes.def"
#undef PASS
}  // namespace pass

}  // namespace lanewise
