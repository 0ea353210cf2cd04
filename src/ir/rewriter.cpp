#include "ir/rewriter.h"

#include <algorithm>

namespace lanewise {
namespace {

constexpr Value kUnmapped{~0U};

class ValueReplacer final : public Rewriter {
 public:
  ValueReplacer(const Function& source, const Replacement& replace) : Rewriter(source), replace_(replace) {}

 protected:
  void visit(const Instruction& instruction) override {
    if (instruction.results.size() == 1 && !has(instruction.op, Property::construct)) {
      if (const auto replacement = replace_(out(), instruction, map_all(instruction.operands))) {
        bind(instruction.result(), *replacement);
        return;
      }
    }
    copy(instruction);
  }

 private:
  const Replacement& replace_;
};

}  // namespace

Rewriter::Rewriter(const Function& source)
    : source_(source),
      own_builder_(std::in_place, source.name(), source.types(source.root().parameters),
                   source.types(source.root().results)),
      out_(*own_builder_),  // NOLINT(bugprone-unchecked-optional-access): made just above
      values_(source, kUnmapped),
      constructs_(source.size()) {
  bind_all(source.root().parameters, out_.function().root().parameters);
  redirect(source.root(), out_.function().root());
}

Rewriter::Rewriter(const Function& source, Builder& out)
    : source_(source), out_(out), values_(source, kUnmapped), constructs_(source.size()) {}

Function Rewriter::run() {
  visit_region(source_.root().body());
  return out_.finish();
}

Value Rewriter::map(Value value) {
  if (values_[value] != kUnmapped) return values_[value];
  const ValueInfo& about = source_.info(value);
  // A result is unmapped only where its definition was dropped as unreachable, so any value will do.
  return values_[value] = about.kind == ValueInfo::Kind::address ? map_variable(static_cast<uint32_t>(about.bits))
                                                                 : out_.constant(about.type, about.bits);
}

void Rewriter::visit_region(Region region) {
  for (const Instruction& instruction : source_.children(region)) {
    if (!out_.is_reachable()) return;
    out_.set_location(instruction.location);
    out_.set_exact(instruction.attributes.exact);
    visit(instruction);
  }
}

void Rewriter::copy(const Instruction& instruction) {
  if (has(instruction.op, Property::construct)) {
    copy_construct(instruction);
    return;
  }
  operands_.clear();
  for (const Value operand : instruction.operands) operands_.push_back(map(operand));
  if (instruction.op == Op::break_) {
    out_.emit_break(target_of(instruction), operands_);
  } else if (instruction.results.size() == 1) {
    const Value result = instruction.result();
    bind(result, out_.emit(instruction.op, source_.type(result), operands_, instruction.attributes));
  } else {
    bind_all(instruction.results,
             out_.append(instruction.op, operands_, source_.types(instruction.results), instruction.attributes));
  }
}

const Instruction& Rewriter::open_like(const Instruction& construct, std::span<const Value> operands,
                                       std::span<const Type> results) {
  const Instruction& opened = construct.op == Op::if_    ? out_.begin_if(operands[0], results)
                              : construct.op == Op::loop ? out_.begin_loop(operands, results, construct.attributes)
                                                         : out_.begin_block(results);
  redirect(construct, opened);
  return opened;
}

void Rewriter::copy_construct(const Instruction& construct) {
  const std::vector<Value> operands = map_all(construct.operands);
  if (construct.op == Op::if_) {
    if (const std::optional<Bits> known = out_.function().constant(operands[0])) {
      splice(construct, *known != 0 ? construct.body() : construct.else_body());
      return;
    }
  }
  bind_all(construct.parameters, open_like(construct, operands, source_.types(construct.results)).parameters);
  visit_region(construct.body());
  if (construct.op == Op::if_) {
    out_.begin_else();
    visit_region(construct.else_body());
  }
  bind_all(construct.results, out_.end());
}

void Rewriter::splice(const Instruction& construct, Region region) {
  const Instruction& last = source_.terminator(region);
  const Region before_last{region.begin, last.position};
  const auto is_nested = [&](const Instruction* jump) { return before_last.contains(jump->position); };
  if (std::ranges::any_of(source_.breaks_to(construct), is_nested)) {
    redirect(construct, out_.begin_block(source_.types(construct.results)));
    visit_region(region);
    bind_all(construct.results, out_.end());
  } else if (last.breaks_to(construct)) {
    visit_region(before_last);
    bind_all(construct.results, map_all(last.operands));
  } else {
    visit_region(region);
  }
}

std::vector<Value> Expander::expand(std::span<const Value> incoming, ValueRange receivers) {
  std::vector<Value> parts;
  for (size_t i = 0; i < incoming.size(); ++i) {
    std::ranges::copy(parts_of(incoming[i], receivers[i]), std::back_inserter(parts));
  }
  return parts;
}

void Expander::receive(ValueRange receivers, ValueRange parts) {
  size_t next = 0;
  for (const Value receiver : receivers) {
    const size_t count = part_types(receiver).size();
    bind_parts(receiver, {index_of(parts[next]), count});
    next += count;
  }
}

void Expander::visit(const Instruction& instruction) {
  if (instruction.op == Op::break_ && instruction.target != source().root().position) {
    out().emit_break(target_of(instruction), expand(instruction.operands, source()[instruction.target].results));
  } else if (instruction.op == Op::continue_) {
    out().emit_continue(expand(instruction.operands, source()[instruction.parent].parameters));
  } else if (has(instruction.op, Property::construct)) {
    std::vector<Type> types;
    for (const Value result : instruction.results) std::ranges::copy(part_types(result), std::back_inserter(types));
    const std::vector<Value> operands = instruction.op == Op::loop
                                            ? expand(instruction.operands, instruction.parameters)
                                            : map_all(instruction.operands);
    receive(instruction.parameters, open_like(instruction, operands, types).parameters);
    visit_region(instruction.body());
    if (instruction.op == Op::if_) {
      out().begin_else();
      visit_region(instruction.else_body());
    }
    receive(instruction.results, out().end());
  } else {
    visit_operation(instruction);
  }
}

Function replace_values(const Function& function, const Replacement& replace) {
  return ValueReplacer(function, replace).run();
}

void replace_values(Module& module, const Replacement& replace) { rewrite_functions<ValueReplacer>(module, replace); }

}  // namespace lanewise
