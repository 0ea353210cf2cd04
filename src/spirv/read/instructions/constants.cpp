// Places constants in memory. These are a kernel's constants at program scope, and a shader's large constant arrays,
// which are called tables (see spirv/read/tables.h).

#include <algorithm>
#include <cstring>

#include "ir/limits.h"
#include "spirv/read/instructions/memory.h"
#include "support/bits.h"

namespace lanewise::spirv {
namespace {

// Holds the scalars of an initialiser. A scalar that is an address holds only its offset, and `variables` maps that
// scalar's index to the variable that it points into.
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

void fill_with_leaves(Variable& variable, uint64_t start, const SpvType& type, const Initial& initial) {
  if (initial.leaves.size() != type.leaves) fail("the initialiser of '{}' has another type", variable.name);
  size_t next = 0;
  Layout{&type}.for_each_run([&](const Layout::Run& run) {
    const uint32_t size = byte_size(run.scalar.type);
    for (uint32_t i = 0; i < run.count; ++i, ++next) {
      const uint32_t offset = static_cast<uint32_t>(start + run.offset) + (i * size);
      std::memcpy(&variable.contents[offset], &initial.leaves[next], size);
      if (initial.variables.contains(next)) variable.references.push_back({offset, initial.variables.at(next)});
    }
  });
}

void fill(Context& context, Variable& variable, uint64_t start, const SpvType& type, Id initializer) {
  const auto* constant = context.find<Constant>(initializer);
  if (constant == nullptr || !constant->is_large()) {
    fill_with_leaves(variable, start, type, evaluate(context, initializer));
    return;
  }
  const bool is_struct = type.kind == SpvType::Kind::struct_;
  const auto count = is_struct ? static_cast<uint32_t>(type.members.size()) : type.count;
  const std::vector<Id>& parts = constant->parts;
  if (type.leaves != constant->type->leaves || (parts.size() > 1 && parts.size() != count))
    fail("the initialiser of '{}' has another type", variable.name);
  const Layout layout{&type};
  for (uint32_t i = 0; i < count && !parts.empty(); ++i) {
    fill(context, variable, start + (is_struct ? layout.offset_of(i) : i * layout.stride()),
         is_struct ? *type.members[i].type : *type.element, parts[i % parts.size()]);
  }
}

// Adds a variable in constant memory with the initialiser's contents, and returns its index. `key` identifies the
// constant in Progress::indices, so that it is added only once.
uint32_t place_constant(Context& context, const void* key, Id variable_id, const SpvType& type,
                        std::optional<Id> initializer) {
  Workspace::Progress& progress = context.progress;
  if (const auto found = progress.indices.find(key); found != progress.indices.end()) return found->second;
  Variable variable = make_variable(context, variable_id, Space::constant, type);
  progress.constant_bytes += variable.size;
  if (progress.constant_bytes > kMaxConstantBytes)
    fail("the constants take {} bytes; the limit of constant memory is {}", progress.constant_bytes, kMaxConstantBytes);
  variable.contents.resize(variable.size);
  // The constant gets its index before its contents, since it may hold its own address.
  const uint32_t index = context.index_of(key, [&] { return context.shader.module.add_variable({}); });
  if (initializer) {
    if (progress.unfinished.size() >= kMaxTypeDepth)
      fail("constants refer to one another deeper than the limit of {}", kMaxTypeDepth);
    progress.unfinished.push_back(key);
    fill(context, variable, 0, type, *initializer);
    progress.unfinished.pop_back();
  }
  context.shader.module.variables[index] = std::move(variable);
  return index;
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
  return place_constant(context, &declaration, definition->id, *declaration.pointer_type->element,
                        declaration.initializer);
}

std::optional<Pointer> pointer_to_table(Translator& translator, Id variable, const SpvType& type) {
  Context& context = translator.context;
  const auto table = context.tables.find(variable);
  if (table == context.tables.end()) return std::nullopt;
  const uint32_t index = place_constant(context, &context.get<Constant>(table->second), variable, type, table->second);
  return Pointer{kConstantMemory, {&type}, translator.i32(0), translator.out.address(index)};
}

}  // namespace lanewise::spirv
