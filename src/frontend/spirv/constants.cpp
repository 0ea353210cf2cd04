// A kernel's constants at program scope.

#include <algorithm>
#include <cstring>

#include "frontend/spirv/memory.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

// The leaves of an initialiser, with the variable that each address among them is in.
struct Initial {
  std::vector<Bits> leaves;
  std::map<size_t, uint32_t> variables;
};

Initial evaluate(Context& context, Id initializer) {
  if (const auto* plain = context.find<Constant>(initializer)) return {plain->leaves};
  Builder scratch("", {}, {});
  Initial initial;
  for (const Expr leaf : Translator(context, scratch).operand(initializer)) {
    std::optional<Bits> bits = scratch.function().constant(leaf);
    if (const std::optional<Variable::Reference> place = locate(scratch.function(), leaf)) {
      initial.variables[initial.leaves.size()] = place->variable;
      bits = sign_extend(place->offset, 32);
    }
    if (!bits) fail("an initialiser is not a number or an address");
    initial.leaves.push_back(*bits);
  }
  return initial;
}

void fill(Variable& variable, const SpvType& type, const Initial& initial) {
  if (initial.leaves.size() != type.leaves) fail("the initialiser of '{}' has another type", variable.name);
  size_t next = 0;
  Layout{&type}.for_each_run([&](const Layout::Run& run) {
    const uint32_t size = byte_size(run.scalar.type);
    for (uint32_t i = 0; i < run.count; ++i, ++next) {
      const uint32_t offset = static_cast<uint32_t>(run.offset) + (i * size);
      std::memcpy(&variable.contents[offset], &initial.leaves[next], size);
      if (initial.variables.contains(next)) variable.references.push_back({offset, initial.variables.at(next)});
    }
  });
}

}  // namespace

std::optional<Variable::Reference> locate(const Function& function, Value address) {
  uint32_t offset = 0;
  while (!function.variable(address)) {
    const Instruction* step = function.producer(address, Op::advance);
    const Instruction* inner = step != nullptr ? step : function.producer(address, Op::bitcast);
    const std::optional<Bits> distance = step != nullptr ? function.constant(step->operands[1]) : 0;
    if (inner == nullptr || !distance) return std::nullopt;
    offset += static_cast<uint32_t>(*distance);
    address = inner->operands[0];
  }
  return Variable::Reference{offset, function.variable(address).value_or(0)};
}

uint32_t add_constant(Context& importer, Id imported) {
  const std::optional<Definition> definition = importer.definition_of(imported);
  if (!definition) fail("the constant '{}' is not defined", importer.annotations.linkages().at(imported).name);
  Context& context = *definition->context;
  const auto& declaration = context.get<GlobalVariable>(definition->id);
  if (const auto found = context.progress.indices.find(&declaration); found != context.progress.indices.end()) {
    return found->second;
  }
  const SpvType& type = *declaration.pointer_type->element;
  if (type.leaves > kMaxLeaves) fail("a constant exceeds the limit of {} scalars", kMaxLeaves);
  Variable variable = make_variable(context, definition->id, Space::constant, type);
  variable.contents.resize(variable.size);
  // It has its index first, since it may hold its own address.
  const uint32_t index = context.index_of(&declaration, [&] { return context.shader.module.add_variable({}); });
  if (declaration.initializer) {
    std::vector<const void*>& unfinished = context.progress.unfinished;
    if (unfinished.size() >= kMaxTypeDepth)
      fail("constants refer to one another deeper than the limit of {}", kMaxTypeDepth);
    unfinished.push_back(&declaration);
    fill(variable, type, evaluate(context, *declaration.initializer));
    unfinished.pop_back();
  }
  context.shader.module.variables[index] = std::move(variable);
  return index;
}

}  // namespace lanewise::spirv
