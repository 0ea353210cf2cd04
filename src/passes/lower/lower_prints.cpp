// Before: anything.
// After: no print remains. If the module has messages, it gains a last resource, which is a log of 64-bit words. The
// first word counts the bytes of all records, whether they fit or not. Each record is a message's index and then its
// operands, and a record that does not fit is dropped.

#include "ir/expression.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace lanewise {
namespace {

constexpr uint32_t kWordBytes = 8;

class PrintLowering final : public Rewriter {
 public:
  PrintLowering(const Function& source, uint32_t log) : Rewriter(source), log_(log) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.op != Op::print) {
      copy(instruction);
      return;
    }
    std::vector<Value> words = {out().constant(Type::i64, instruction.attributes.index)};
    for (const Value operand : instruction.operands)
      words.push_back(Expr(out(), map(operand)).as_integer().resize_unsigned(Type::i64));
    const Value bytes = out().constant(Type::i64, words.size() * kWordBytes);
    const Value log = ask(Op::buffer);
    const Expr start(out(),
                     out().append(Op::atomic_update, std::array{log, out().i32(0), bytes}, std::array{Type::i64})[0]);
    out().begin_if(start + start.with(bytes) + kWordBytes <=
                   start.with(ask(Op::buffer_size)).resize_unsigned(Type::i64));
    const Value offset = start.resize_unsigned(Type::i32);
    for (uint32_t i = 0; i < words.size(); ++i)
      out().store(log, offset, {&words[i], 1}, {.displacement = (i + 1) * kWordBytes});
    out().emit_yield();
    out().end();
  }

 private:
  Value ask(Op op) { return out().emit(op, {out().i32(0)}, {.index = log_}); }

  uint32_t log_;
};

}  // namespace

void lower_prints(Module& module, const Target& /*target*/) {
  if (module.interface.messages.empty()) return;
  const auto log = static_cast<uint32_t>(module.interface.resources.size());
  module.interface.resources.push_back({.name = "messages"});
  rewrite_functions<PrintLowering>(module, log);
}

}  // namespace lanewise
