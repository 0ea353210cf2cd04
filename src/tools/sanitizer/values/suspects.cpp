#include "tools/sanitizer/values/suspects.h"

#include "analysis/joins.h"

namespace lanewise::sanitizer {

bool passes_on_definedness(const Instruction& it) {
  const bool samples = has(it.op, Property::image) && has(it.op, Property::indexed);
  return has(it.op, Property::arithmetic | Property::convergent) || samples || it.op == Op::call_pure ||
         it.op == Op::mark;
}

Suspects::Suspects(const Function& function, const VariableShadows& shadows, Suspicion of_unwritten,
                   const std::function<Suspicion(const Instruction&)>& adds)
    : value_count_(function.value_count()), nodes_(value_count_ + shadows.group_count()) {
  for (const Value value : ValueRange(0, value_count_))
    nodes_[index_of(value)].can_be_partial = is_integer(function.type(value));
  for (VariableShadows::Group group = 0; group < shadows.group_count(); ++group) suspect(node_of(group), of_unwritten);
  for (const Instruction& it : function) {
    connect(function, it);
    connect_access(function, it, shadows);
    const Suspicion added = adds(it);
    for (const Value result : it.results) suspect(index_of(result), added);
  }
  while (!pending_.empty()) {
    const Node& node = nodes_[pending_.back()];
    pending_.pop_back();
    for (const auto& [successor, passage] : node.successors) {
      if (!node.suspicion.may_be_undefined) continue;
      const bool keeps_parts = passage == Passage::moved && node.suspicion.may_be_partial;
      suspect(successor, {.may_be_undefined = true,
                          .may_be_partial = keeps_parts || passage == Passage::split,
                          .may_be_copy = node.suspicion.may_be_copy && passage != Passage::computed});
    }
  }
}

void Suspects::suspect(size_t node, Suspicion added) {
  Suspicion& suspicion = nodes_[node].suspicion;
  const Suspicion before = suspicion;
  suspicion.may_be_undefined |= added.may_be_undefined;
  suspicion.may_be_partial |= added.may_be_partial && nodes_[node].can_be_partial;
  suspicion.may_be_copy |= added.may_be_copy;
  if (suspicion != before) pending_.push_back(node);
}

void Suspects::connect(const Function& function, const Instruction& it) {
  const ValueRange receivers = receivers_of(function, it);
  for (size_t i = 0; i < receivers.size(); ++i)
    nodes_[index_of(it.operands[i])].successors.emplace_back(index_of(receivers[i]), Passage::moved);
  if (!passes_on_definedness(it)) return;
  Passage passage = Passage::computed;
  if (it.op == Op::select || it.op == Op::mark) passage = Passage::moved;
  if (it.op == Op::bitcast || has(it.op, Property::convergent)) passage = Passage::moved_whole;
  if (moves_bits(it.op)) passage = Passage::split;
  // A mark's condition is not the shader's own, so it makes no difference whether it is defined.
  for (const Value operand : it.op == Op::mark ? it.operands.first(1) : it.operands) {
    for (const Value result : it.results) nodes_[index_of(operand)].successors.emplace_back(index_of(result), passage);
  }
}

void Suspects::connect_access(const Function& function, const Instruction& access, const VariableShadows& shadows) {
  const std::optional<VariableShadows::Group> group = shadows.group_of(access);
  if (!group) return;
  const bool takes_several_cells = byte_size(function.access_type(access)) > shadows.granule_of(*group);
  for (const Value stored : access.data())
    nodes_[index_of(stored)].successors.emplace_back(node_of(*group), Passage::moved);
  for (const Value result : access.results)
    nodes_[node_of(*group)].successors.emplace_back(index_of(result),
                                                    takes_several_cells ? Passage::split : Passage::moved);
}

}  // namespace lanewise::sanitizer
