#include "ir/function.h"

#include <algorithm>

namespace lanewise {

std::vector<const Instruction*> Function::breaks_to(const Instruction& construct) const {
  std::vector<const Instruction*> breaks;
  for (Position at = construct.previous_break; at != kNowhere; at = instructions_[at].previous_break) {
    breaks.push_back(&instructions_[at]);
  }
  std::ranges::reverse(breaks);
  return breaks;
}

bool Function::is_in_scope(Value value, Position user) const {
  const ValueInfo& about = info(value);
  if (about.definition == kNowhere) return true;
  const Instruction& definition = instructions_[about.definition];
  if (about.kind == ValueInfo::Kind::parameter) return definition.contents().contains(user);
  return user >= definition.end && region_around(instructions_[definition.parent], definition.position).contains(user);
}

bool Function::is_in_loop(const Instruction& instruction) const {
  for (Position at = instruction.parent; at != kNowhere; at = instructions_[at].parent) {
    if (instructions_[at].op == Op::loop) return true;
  }
  return false;
}

std::optional<Bits> Function::constant(Value value) const {
  const ValueInfo& about = info(value);
  if (about.kind != ValueInfo::Kind::constant) return std::nullopt;
  return about.bits;
}

std::optional<uint32_t> Function::variable(Value value) const {
  const ValueInfo& about = info(value);
  if (about.kind != ValueInfo::Kind::address) return std::nullopt;
  return static_cast<uint32_t>(about.bits);
}

const Instruction* Function::producer(Value value, Op op) const {
  const ValueInfo& about = info(value);
  if (about.kind != ValueInfo::Kind::result) return nullptr;
  const Instruction& definition = instructions_[about.definition];
  return definition.op == op ? &definition : nullptr;
}

Type Function::access_type(const Instruction& access) const {
  return type(access.results.empty() ? access.data()[0] : access.result());
}

uint32_t Function::access_count(const Instruction& access) {
  return static_cast<uint32_t>(access.results.empty() ? access.data().size() : access.results.size());
}

}  // namespace lanewise
