#include "target/machine/compiler/lowered_kernel.h"

namespace lanewise::machine {

LoweredKernel::LoweredKernel(const Module& lowered, const VariableLayout& variables, uint32_t subgroup_size)
    : module(lowered),
      function(module.entry()),
      layout(variables),
      uniformity(function, subgroup_size, subgroup_size),
      ranges(function, module.interface),
      uses(function),
      subgroup_size_(subgroup_size) {}

const Operation* LoweredKernel::producer(Value value) const {
  const ValueInfo& about = function.info(value);
  return about.kind == ValueInfo::Kind::result ? &function[about.definition] : nullptr;
}

Space LoweredKernel::space_of(const Operation& access) const {
  const std::optional<uint32_t> variable = function.variable(access.base());
  return variable ? module.variables[*variable].space : access.attributes.space;
}

uint32_t LoweredKernel::displacement_of(const Operation& access) const {
  const std::optional<uint32_t> variable = function.variable(access.base());
  return access.attributes.displacement + (variable ? layout.offset(*variable) : 0);
}

std::optional<uint32_t> LoweredKernel::single_buffer_at(Value pointer) const {
  const Operation* buffer = function.producer(pointer, Op::buffer);
  if (buffer == nullptr || module.interface.resources[buffer->attributes.index].count != 1) return std::nullopt;
  return buffer->attributes.index;
}

bool LoweredKernel::only_yields(const Operation& branch, Region arm) const {
  return arm.size() == 1 && function[arm.begin].breaks_to(branch);
}

bool LoweredKernel::has_other_subgroups(Scope scope) const {
  return scope == Scope::device || (scope == Scope::workgroup && module.interface.invocations() > subgroup_size_);
}

}  // namespace lanewise::machine
