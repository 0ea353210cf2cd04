#include "analysis/requirements.h"

#include <fmt/format.h>

namespace lanewise {
namespace {

bool is_shared_int64_atomic(const Function& function, const Instruction& instruction) {
  return has(instruction.op, Property::access) && has(instruction.op, Property::atomic) &&
         instruction.attributes.space == Space::shared && bit_width(function.access_type(instruction)) == 64;
}

}  // namespace

bool computes_with_doubles(const Function& function, const Instruction& instruction) {
  const Op op = instruction.op;
  const bool moves_bits = op == Op::bitcast || op == Op::select || op == Op::fneg || op == Op::fabs;
  if (moves_bits || !has(op, Property::arithmetic | Property::combines)) return false;
  return function.type(instruction.result()) == Type::f64 || function.type(instruction.operands[0]) == Type::f64;
}

std::optional<std::string> unmet_requirement(const Module& module, const Capabilities& capabilities) {
  // The entry point is searched first, because a library's functions have no source locations.
  for (const Function& function : std::views::reverse(module.functions)) {
    for (const Instruction& it : function) {
      if (!capabilities.has_doubles && computes_with_doubles(function, it))
        return fmt::format("{}: the device has no double-precision arithmetic", module.describe(it.location));
      if (!capabilities.has_shared_int64_atomics && is_shared_int64_atomic(function, it))
        return fmt::format("{}: the device has no 64-bit atomics on shared memory", module.describe(it.location));
    }
  }
  const uint32_t private_bytes = VariableLayout(module).size(Space::private_);
  if (private_bytes <= capabilities.max_private_bytes) return std::nullopt;
  return fmt::format("{}: private memory is {} bytes; the device's limit is {}", module.name, private_bytes,
                     capabilities.max_private_bytes);
}

}  // namespace lanewise
