// Finds out which objects a function's pointers point into. An object is a variable or a buffer.
#pragma once

#include <set>

#include "ir/function.h"

namespace lanewise {

// Finds the pointers that are the start of an object, whichever way control flow goes.
class ObjectStarts {
 public:
  explicit ObjectStarts(const Function& function);

  bool contains(Value pointer) const {
    return function_.type(pointer) == Type::ptr && !may_be_inside_[pointer] && !function_.constant(pointer);
  }

 private:
  void exclude(Value value);
  void pass(std::span<const Value> incoming, ValueRange receivers);
  void visit(const Instruction& instruction);

  const Function& function_;
  ValueMap<bool> may_be_inside_;
  bool has_changed_ = false;
};

// Returns null unless the instruction is an access whose base is the result of an `advance`.
const Instruction* advance_of_base(const Function& function, const Instruction& instruction);

// Returns nothing unless the instruction is an access whose base is a variable's address.
std::optional<uint32_t> accessed_variable(const Function& function, const Instruction& instruction);

// Returns the variables whose address is used as anything but the base of an access, even if it is only advanced.
std::set<uint32_t> variables_used_as_values(const Function& function);

// Returns the variables that an access may reach without naming them, because their address is chosen, stored or cast.
std::set<uint32_t> escaping_variables(const Function& function);

}  // namespace lanewise
