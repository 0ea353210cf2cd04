// Before: a fragment shader may take derivatives, and have helper invocations.
// After: derivatives are shuffles, and a boolean in the module's last variable, a private one, says whether the
// invocation is a helper. A helper skips every effect that others could see. A discard makes the invocation a helper
// and returns from the entry point, which is the only function. Sampling by the quad is left to lower_images.

#include "ir/quads.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

bool is_seen_by_others(const Instruction& it) {
  const bool writes_buffer =
      has(it.op, Property::access) && has(it.op, Property::writes) && it.attributes.space == Space::buffer;
  return writes_buffer || it.op == Op::image_store || it.op == Op::print;
}

class QuadLowering final : public Rewriter {
 public:
  QuadLowering(const Function& source, uint32_t helper) : Rewriter(source), helper_(helper) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op == Op::derivative) {
      const auto kind = static_cast<Derivative>(instruction.attributes.index);
      bind(instruction.result(), quad_derivative({out(), map(instruction.operands[0])}, kind));
    } else if (instruction.op == Op::demote || instruction.op == Op::unreachable) {
      out().store(out().address(helper_), out().i32(0), std::array{out().boolean(true)}, kPrivate);
      if (instruction.op == Op::unreachable) out().emit_break(out().function().root());
    } else if (instruction.op == Op::is_helper) {
      bind(instruction.result(), is_helper());
    } else if (is_seen_by_others(instruction)) {
      skip_in_helpers(instruction);
    } else {
      copy(instruction);
    }
  }

 private:
  Value is_helper() { return out().load(Type::i1, out().address(helper_), out().i32(0), kPrivate); }

  void skip_in_helpers(const Instruction& instruction) {
    const std::vector<Type> types = source().types(instruction.results);
    std::vector<Value> zeros;
    for (const Type type : types) zeros.push_back(out().constant(type, 0));
    out().begin_if(is_helper(), types);
    out().emit_yield(zeros);
    out().begin_else();
    copy(instruction);
    out().emit_yield(map_all(instruction.results));
    bind_all(instruction.results, out().end());
  }

  uint32_t helper_;
};

}  // namespace

void lower_quads(Module& module, const Target& /*target*/) {
  if (module.interface.stage != Stage::fragment) return;
  const uint32_t helper = module.add_variable({.name = "helper", .size = 1});
  inline_calls(module, {});
  rewrite_functions<QuadLowering>(module, helper);
}

}  // namespace lanewise
