#include "analysis/slice.h"

#include "analysis/joins.h"

namespace lanewise {

void Slice::mark(const Instruction& instruction) {
  if (has_instruction_[instruction.position]) return;
  has_instruction_[instruction.position] = true;
  pending_instructions_.push_back(instruction.position);
}

void Slice::mark(Value value) {
  if (has_value_[value]) return;
  has_value_[value] = true;
  pending_values_.push_back(value);
}

// A jump's operand is needed only if the result or parameter that it becomes is needed.
void Slice::follow(Value value) {
  const Position definition = function_.info(value).definition;
  if (definition == kNowhere) return;
  mark(function_[definition]);
  for (const Value incoming : incoming_values(function_, value)) mark(incoming);
}

void Slice::add(const Instruction& instruction) {
  mark(instruction);
  complete();
}

void Slice::add(Value value) {
  mark(value);
  complete();
}

void Slice::complete() {
  while (!pending_values_.empty() || !pending_instructions_.empty()) {
    if (!pending_values_.empty()) {
      const Value value = pending_values_.back();
      pending_values_.pop_back();
      follow(value);
      continue;
    }
    const Instruction& next = function_[pending_instructions_.back()];
    pending_instructions_.pop_back();
    if (next.parent != kNowhere) mark(function_[next.parent]);
    for (const Instruction* jump : function_.breaks_to(next)) mark(*jump);
    if (next.op == Op::loop || has(next.op, Property::terminator)) continue;
    for (const Value operand : next.operands) mark(operand);
  }
}

}  // namespace lanewise
