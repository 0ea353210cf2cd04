#include "analysis/objects.h"

#include "analysis/joins.h"

namespace lanewise {
namespace {

bool starts_with_base(const Instruction& instruction) {
  return has(instruction.op, Property::access) || instruction.op == Op::lifetime_start;
}

}  // namespace

ObjectStarts::ObjectStarts(const Function& function) : function_(function), may_be_inside_(function, false) {
  for (const Value parameter : function.root().parameters) may_be_inside_[parameter] = true;
  do {
    has_changed_ = false;
    for (const Instruction& instruction : function.all_in(function.root().contents())) visit(instruction);
  } while (has_changed_);
}

void ObjectStarts::exclude(Value value) {
  has_changed_ |= function_.type(value) == Type::ptr && !may_be_inside_[value];
  may_be_inside_[value] = true;
}

void ObjectStarts::pass(std::span<const Value> incoming, ValueRange receivers) {
  for (size_t i = 0; i < receivers.size(); ++i) {
    if (!contains(incoming[i])) exclude(receivers[i]);
  }
}

void ObjectStarts::visit(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::buffer:
    case Op::block:
    case Op::if_: break;
    case Op::loop:
    case Op::continue_:
    case Op::break_: pass(instruction.operands, receivers_of(function_, instruction)); break;
    case Op::select:
      for (const size_t arm : {1, 2}) pass(instruction.operands.subspan(arm), instruction.results);
      break;
    default:
      for (const Value result : instruction.results) exclude(result);
  }
}

const Instruction* advance_of_base(const Function& function, const Instruction& instruction) {
  return has(instruction.op, Property::access) ? function.producer(instruction.base(), Op::advance) : nullptr;
}

std::optional<uint32_t> accessed_variable(const Function& function, const Instruction& instruction) {
  return has(instruction.op, Property::access) ? function.variable(instruction.base()) : std::nullopt;
}

std::set<uint32_t> variables_used_as_values(const Function& function) {
  std::set<uint32_t> variables;
  for (const Instruction& instruction : function) {
    for (const Value operand : instruction.operands.subspan(starts_with_base(instruction) ? 1 : 0)) {
      if (const std::optional<uint32_t> variable = function.variable(operand)) variables.insert(*variable);
    }
  }
  return variables;
}

std::set<uint32_t> escaping_variables(const Function& function) {
  std::set<uint32_t> variables;
  for (const Instruction& instruction : function) {
    const bool has_base = starts_with_base(instruction) || instruction.op == Op::advance;
    for (Value operand : instruction.operands.subspan(has_base ? 1 : 0)) {
      while (const Instruction* advance = function.producer(operand, Op::advance)) operand = advance->operands[0];
      if (const std::optional<uint32_t> variable = function.variable(operand)) variables.insert(*variable);
    }
  }
  return variables;
}

}  // namespace lanewise
