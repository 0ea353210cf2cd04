#include "ir/module.h"

#include "ir/limits.h"
#include "ir/rewriter.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise {

Module Module::clone() const {
  Module copy{name, interface, files, variables};
  for (const Function& function : functions) copy.functions.push_back(Rewriter(function).run());
  return copy;
}

std::string Module::describe(const Location& location) const {
  if (location.line != 0) return fmt::format("{}:{}", files[location.file], location.line);
  if (location.offset != 0) return fmt::format("{}: byte {}", name, location.offset);
  return name;
}

VariableLayout::VariableLayout(const Module& module) : offsets_(module.variables.size()) {
  std::vector<bool> is_used(module.variables.size());
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function) {
      for (const Value operand : instruction.operands) {
        if (const auto variable = function.variable(operand)) is_used[*variable] = true;
      }
    }
  }

  constexpr std::array<uint32_t, kSpaceNames.size()> kLimits = {0, kMaxBufferBytes, kMaxSharedBytes, kMaxPrivateBytes};
  for (size_t i = 0; i < module.variables.size(); ++i) {
    if (!is_used[i]) continue;
    const Variable& variable = module.variables[i];
    const auto space = static_cast<size_t>(variable.space);
    const uint64_t end = sizes_[space] + align_up<uint64_t>(variable.size, kVariableAlignment);
    if (end > kLimits[space]) {
      fail("{}: with '{}', {} memory is {} bytes; the limit is {}", module.name, variable.name, kSpaceNames[space], end,
           kLimits[space]);
    }
    offsets_[i] = std::exchange(sizes_[space], static_cast<uint32_t>(end));
  }
}

}  // namespace lanewise
