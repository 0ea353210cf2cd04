// Recognises groups of operations that GPUs do in one instruction.
#pragma once

#include <array>

#include "analysis/uses.h"

namespace lanewise {

// Describes a float operand with its fneg and fabs instructions folded into source modifiers.
struct FloatSource {
  Value value;
  bool is_negated = false;
  bool is_absolute = false;

  FloatSource negated() const { return {value, !is_negated, is_absolute}; }
};
FloatSource float_source(const Function& function, Value value);

// Returns the operands of an fma that computes this fadd or fsub. Returns nothing if fusing is not allowed, or if the
// product would still be needed by itself.
std::optional<std::array<FloatSource, 3>> as_fma(const Function& function, const Uses& uses, const Instruction& sum);

}  // namespace lanewise
