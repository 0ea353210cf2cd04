// Emits the code that makes values undefined, and that follows them through arithmetic, control flow, subgroup
// operations and variables. undefined_uses.cpp reports those that reach something that matters.
#pragma once

#include "ir/hint.h"
#include "tools/sanitizer/values/conditions.h"
#include "tools/sanitizer/values/suspects.h"

namespace lanewise::sanitizer {

class UndefinedValues {
 public:
  explicit UndefinedValues(Probes& probes);

  Definedness operator[](Value value) const { return states_[value].value_or(Definedness{p_.number(0)}); }
  std::vector<Definedness> states_of(std::span<const Value> values) const;
  const VariableShadows& shadows() const { return shadows_; }
  // A vertex shader in a draw may pass what it never wrote to the fragment shader. That takes the flag of a copy, so no
  // other copy can be told from it.
  bool has_varyings() const { return has_varyings_; }

  // Handles a lifetime_start, an `unwritten` or a mark, in place of the instruction. Returns false for any other.
  bool replace(const Instruction& instruction);
  // Computes the definedness of an instruction's results. It must have been emitted, and must not be a construct.
  void follow(const Instruction& instruction);

  // These two carry definedness to the parameters or results (`receivers`) of an `if` or a loop. send() stores it in
  // private variables before the jump, and receive() loads it where the jump lands.
  void send(std::span<const Value> values, ValueRange receivers);
  void receive(ValueRange receivers);

 private:
  Suspicion added_by(const Instruction& instruction) const;
  uint32_t carrier_of(Value receiver);

  void follow_mark(const Instruction& mark);
  Definedness of_shuffle(const Instruction& shuffle);
  Definedness across_lanes(const Instruction& instruction);
  Definedness of_sample(const Instruction& sample);
  void follow_variable(const Instruction& access, VariableShadows::Group group);
  void follow_device_memory(const Instruction& read);

  Probes& p_;
  bool has_varyings_;
  std::set<uint32_t> written_resources_;
  Conditions conditions_;
  VariableShadows shadows_;
  Suspects suspects_;
  ValueMap<std::optional<Definedness>> states_;
  std::map<Value, uint32_t> carriers_;
};

}  // namespace lanewise::sanitizer
