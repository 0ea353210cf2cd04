#include "analysis/joins.h"

namespace lanewise {

ValueRange receivers_of(const Function& function, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::loop: return instruction.parameters;
    case Op::continue_: return function[instruction.parent].parameters;
    case Op::break_: return function[instruction.target].results;
    default: return {};
  }
}

std::vector<Value> incoming_values(const Function& function, Value receiver) {
  const ValueInfo& about = function.info(receiver);
  if (about.definition == kNowhere) return {};
  const Instruction& construct = function[about.definition];
  std::vector<Value> incoming;
  if (about.kind == ValueInfo::Kind::result) {
    const size_t index = construct.results.position_of(receiver);
    for (const Instruction* jump : function.breaks_to(construct)) incoming.push_back(jump->operands[index]);
  } else if (construct.op == Op::loop) {
    const size_t index = construct.parameters.position_of(receiver);
    const Instruction& last = function.terminator(construct.body());
    incoming.push_back(construct.operands[index]);
    if (last.op == Op::continue_) incoming.push_back(last.operands[index]);
  }
  return incoming;
}

}  // namespace lanewise
