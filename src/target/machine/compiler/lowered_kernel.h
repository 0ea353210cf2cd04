// The input of instruction selection, and the questions that every GPU family asks about it.
#pragma once

#include "analysis/ranges.h"
#include "analysis/uniformity.h"
#include "analysis/uses.h"
#include "ir/module.h"

namespace lanewise::machine {

// An instruction of the IR, as opposed to one of the machine.
using Operation = lanewise::Instruction;

// A kernel that has been through a family's pipeline, with its analyses.
class LoweredKernel {
 public:
  LoweredKernel(const Module& lowered, const VariableLayout& variables, uint32_t subgroup_size);

  const Module& module;
  const Function& function;
  const VariableLayout& layout;
  const Uniformity uniformity;
  const Ranges ranges;
  const Uses uses;

  // Returns null if the value is not the result of an operation.
  const Operation* producer(Value value) const;
  Space space_of(const Operation& access) const;
  // Returns the access's constant displacement. If its base is a variable, the variable's offset in `layout` is added.
  uint32_t displacement_of(const Operation& access) const;
  // If the pointer is the start of a buffer resource, returns that resource's index. Returns nothing for any other
  // pointer, and for an element of an array of buffers.
  std::optional<uint32_t> single_buffer_at(Value pointer) const;
  // Tells whether an arm of the `if` is empty apart from the final break that supplies the results of the `if`.
  bool only_yields(const Operation& branch, Region arm) const;
  bool has_other_subgroups(Scope scope) const;

 private:
  uint32_t subgroup_size_;
};

constexpr bool acquires(Ordering ordering) { return ordering != Ordering::relaxed && ordering != Ordering::release; }
constexpr bool releases(Ordering ordering) { return ordering != Ordering::relaxed && ordering != Ordering::acquire; }

}  // namespace lanewise::machine
