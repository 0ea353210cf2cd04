// This pass changes only OpenCL kernels.
// Before: calls are inlined, and private variables may hold the addresses of other variables.
// After: each pointer that can be traced is a base and an offset, and the private variables that this exposes are SSA
// values. Each round resolves one more level of pointers to pointers.

#include <algorithm>

#include "passes/passes.h"
#include "passes/private_accesses.h"

namespace lanewise {
namespace {

// Each round resolves one level of pointers to pointers, and real code has only a few levels. A variable that is
// reached through more levels than this stays in memory.
constexpr int kMostRounds = 16;

ptrdiff_t count_candidates(const Function& function) {
  return std::ranges::count_if(function, [](const Instruction& instruction) {
    const Space space = instruction.attributes.space;
    return has(instruction.op, Property::access) && (space == Space::private_ || space == Space::generic);
  });
}

}  // namespace

void resolve_pointers(Module& module, const Target& target) {
  if (module.interface.stage != Stage::kernel) return;
  for (int round = 0; round < kMostRounds; ++round) {
    fold(module, target);
    split_pointers(module, target);
    remove_dead_code(module, target);
    unify_accesses(module, false);
    const ptrdiff_t before = count_candidates(module.entry());
    promote_variables(module, target);
    if (count_candidates(module.entry()) == before) break;
  }
}

}  // namespace lanewise
