// Before: the entry point may call other functions.
// After: the entry point is the only function, except that a target with calls keeps large pure functions that are
// called many times. Each call site has its own copy of the callee's local variables. Each inlined
// instruction's location says which call it came through.

#include <algorithm>

#include "ir/rewriter.h"
#include "passes/passes.h"
#include "support/error.h"

namespace lanewise {
namespace {

// A call spills every vector register, so a function stays a call only if it has at least this many instructions.
constexpr uint64_t kSmallestCalled = 40;
// A function stays a call only if inlining it everywhere would also take more than this many instructions in all.
constexpr uint64_t kMostRepeated = 400;

// Holds the new index of each function that is kept, and nothing for those that are inlined.
using Kept = std::vector<std::optional<uint32_t>>;

class Inliner final : public Rewriter {
 public:
  Inliner(Module& module, const Kept& kept) : Rewriter(module.entry()), module_(module), kept_(kept) {}
  Inliner(Module& module, const Kept& kept, const Function& callee, Builder& out)
      : Rewriter(callee, out), module_(module), kept_(kept) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (inlined_at_ != 0) out().set_location(inlined(instruction.location));
    if (!instruction.is_call()) {
      copy(instruction);
    } else if (const std::optional<uint32_t> index = kept_[instruction.attributes.index]) {
      Instruction call = instruction;
      call.attributes.index = *index;
      copy(call);
    } else {
      const Function& callee = module_.functions[instruction.attributes.index];
      const Instruction& root = callee.root();
      Inliner body(module_, kept_, callee, out());
      module_.debug.calls.push_back({out().location(), callee.name()});
      body.inlined_at_ = static_cast<uint32_t>(module_.debug.calls.size());
      body.bind_all(root.parameters, map_all(instruction.operands));
      body.splice(root, root.body());
      bind_all(instruction.results, body.map_all(root.results));
    }
  }

  Value map_variable(uint32_t variable) override {
    const bool needs_copy = inlined_at_ != 0 && module_.variables[variable].is_local;
    return out().address(needs_copy ? module_.add_variable(module_.variables[variable]) : variable);
  }

 private:
  Location inlined(Location location) const {
    // A library's code has no source lines of its own, so it takes the line of its call.
    if (location == Location{}) return module_.debug.calls[inlined_at_ - 1].location;
    location.inlined_at = inlined_at_;
    return location;
  }

  Module& module_;
  const Kept& kept_;
  uint32_t inlined_at_ = 0;  // This is 0 while the entry point itself is copied.
};

bool needs_only_its_arguments(const Function& function) {
  return std::ranges::all_of(function, [](const Instruction& instruction) {
    return has(instruction.op, Property::arithmetic | Property::construct | Property::terminator) ||
           (instruction.op == Op::load && instruction.attributes.space == Space::constant);
  });
}

Kept choose_kept(const Module& module, const Target& target) {
  const size_t count = module.functions.size();
  std::vector<uint64_t> copies(count);
  std::vector<bool> is_pure(count);
  copies.back() = 1;
  for (size_t caller = count; caller-- > 0;) {
    for (const Instruction& call : module.functions[caller]) {
      if (!call.is_call()) continue;
      uint64_t& total = copies[call.attributes.index];
      total = std::min<uint64_t>(total + copies[caller], kMaxInstructions);
      is_pure[call.attributes.index] = call.op == Op::call_pure;
    }
  }
  Kept kept(count);
  uint32_t next = 0;
  for (size_t i = 0; i < count && target.has_calls; ++i) {
    const Function& function = module.functions[i];
    const bool is_worth_it =
        function.size() >= kSmallestCalled && copies[i] > 1 && copies[i] * function.size() > kMostRepeated;
    if (is_pure[i] && is_worth_it && needs_only_its_arguments(function)) kept[i] = next++;
  }
  return kept;
}

// Fails if inlining would exceed the limit on instructions or on call depth. This is worked out beforehand, because
// inlining can grow a module exponentially, and would take a long time to reach the builder's own limit.
void refuse_if_too_large(const Module& module, const Kept& kept) {
  // Gives a function's number of instructions once all its calls are inlined, and how deeply those calls nest.
  struct Inlined {
    uint64_t size = 0;
    uint32_t depth = 1;
  };
  std::vector<Inlined> inlined;
  for (const Function& function : module.functions) {
    Inlined total{.size = function.size()};
    for (const Instruction& instruction : function) {
      if (!instruction.is_call() || kept[instruction.attributes.index]) continue;
      const Inlined& callee = inlined[instruction.attributes.index];
      total.size += callee.size;
      total.depth = std::max(total.depth, callee.depth + 1);
    }
    if (total.depth > kMaxCallDepth) fail("calls nest deeper than the limit of {}", kMaxCallDepth);
    if (total.size > kMaxInstructions) {
      fail("function '{}' and its callees exceed the limit of {} instructions", function.name(), kMaxInstructions);
    }
    inlined.push_back(total);
  }
}

}  // namespace

void inline_calls(Module& module, const Target& target) {
  if (module.functions.size() == 1) return;
  const Kept kept = choose_kept(module, target);
  refuse_if_too_large(module, kept);
  Function whole = Inliner(module, kept).run();
  std::vector<Function> functions;
  for (size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) functions.push_back(std::move(module.functions[i]));
  }
  functions.push_back(std::move(whole));
  module.functions = std::move(functions);
}

}  // namespace lanewise
