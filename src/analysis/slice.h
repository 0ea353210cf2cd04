#pragma once

#include "ir/function.h"

namespace lanewise {

// A slice is the part of a function that some instructions depend on: the values they use, the constructs around them,
// and the jumps that decide whether they run.
class Slice {
 public:
  explicit Slice(const Function& function)
      : function_(function), has_instruction_(function.size()), has_value_(function, false) {}

  void add(const Instruction& instruction);
  void add(Value value);

  bool contains(const Instruction& instruction) const { return has_instruction_[instruction.position]; }
  bool contains(Value value) const { return has_value_[value]; }

 private:
  void mark(const Instruction& instruction);
  void mark(Value value);
  void follow(Value value);
  void complete();

  const Function& function_;
  std::vector<bool> has_instruction_;
  ValueMap<bool> has_value_;
  std::vector<Value> pending_values_;
  std::vector<Position> pending_instructions_;
};

}  // namespace lanewise
