#include "ir/module.h"

#include <cstring>

#include "ir/limits.h"
#include "ir/rewriter.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise {

namespace {

// Copies the entry function of one module into another.
class Importer final : public Rewriter {
 public:
  Importer(const Module& other, Module& module) : Rewriter(other.entry()), other_(other), module_(module) {}

 protected:
  Value map_variable(uint32_t variable) override {
    return out().address(module_.add_variable(other_.variables[variable]));
  }

  void visit(const Instruction& instruction) override {
    out().set_location({});  // the original location names the other module's files
    copy(instruction);
  }

 private:
  const Module& other_;
  Module& module_;
};

}  // namespace

Bits Variable::read(uint32_t offset, Type type) const {
  Bits bits = 0;
  std::memcpy(&bits, &contents[offset], byte_size(type));
  return type == Type::i1 ? Bits{bits != 0} : bits;
}

uint32_t Module::import(const Module& other) {
  functions.push_back(Importer(other, *this).run());
  return static_cast<uint32_t>(functions.size() - 1);
}

std::vector<bool> Module::used_variables() const {
  std::vector<bool> is_used(variables.size());
  std::vector<uint32_t> pending;
  const auto use = [&](uint32_t variable) {
    if (!is_used[variable]) pending.push_back(variable);
    is_used[variable] = true;
  };
  for (const Function& function : functions) {
    for (const Instruction& instruction : function) {
      for (const Value operand : instruction.operands) {
        if (const auto variable = function.variable(operand)) use(*variable);
      }
    }
  }
  while (!pending.empty()) {
    const Variable& variable = variables[pending.back()];
    pending.pop_back();
    for (const Variable::Reference& reference : variable.references) use(reference.variable);
  }
  return is_used;
}

Module Module::clone() const {
  Module copy{name, interface, files, variables, {}, debug};
  for (const Function& function : functions) copy.functions.push_back(Rewriter(function).run());
  return copy;
}

std::string Module::describe(const Location& location) const {
  if (location.line != 0) return fmt::format("{}:{}", files[location.file], location.line);
  if (location.offset != 0) return fmt::format("{}: byte {}", name, location.offset);
  return name;
}

VariableLayout::VariableLayout(const Module& module) : offsets_(module.variables.size()) {
  const std::array<uint64_t, kSpaceNames.size()> limits = {0, kMaxBufferBytes, kMaxSharedBytes, kMaxPrivateBytes,
                                                           uint64_t{kMaxPrivateBytes} * module.interface.invocations()};
  std::array<uint64_t, kSpaceNames.size()> totals{};
  const std::vector<bool> is_used = module.used_variables();
  for (uint32_t i = 0; i < module.variables.size(); ++i) {
    if (!is_used[i]) continue;
    used_.push_back(i);
    const Variable& variable = module.variables[i];
    const auto space = static_cast<size_t>(variable.space);
    uint32_t& block_size = sizes_[variable.space == Space::generic ? static_cast<size_t>(Space::shared) : space];
    const auto start = align_up<uint64_t>(block_size, variable.alignment);
    const uint64_t end = start + align_up<uint64_t>(variable.size, kVariableAlignment);
    totals[space] += end - block_size;
    if (totals[space] > limits[space]) {
      fail("{}: with '{}', {} memory is {} bytes; the limit is {}", module.name, variable.name, kSpaceNames[space],
           totals[space], limits[space]);
    }
    offsets_[i] = static_cast<uint32_t>(start);
    block_size = static_cast<uint32_t>(end);
    alignment_ = std::max(alignment_, variable.alignment);
  }
}

}  // namespace lanewise
