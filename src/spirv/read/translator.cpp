#include "spirv/read/translator.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <algorithm>

#include "spirv/read/extended/extended.h"
#include "spirv/read/hints/hints.h"
#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;

void set_line(Translator& translator, uint32_t file, uint32_t line) {
  translator.out.set_location({file, line, translator.out.location().offset});
  translator.context.progress.line = translator.out.location();
}

void extended_instruction(Translator& translator, const Words& words) {
  Context& context = translator.context;
  switch (context.get<InstructionSet>(words[2])) {
    case InstructionSet::glsl: translate_glsl(translator, words); break;
    case InstructionSet::opencl: translate_opencl(translator, words); break;
    case InstructionSet::debug_printf:
      translate_print(translator, words, kFirst + 1, {.format = context.get<std::string>(words[kFirst])});
      break;
    case InstructionSet::debug_info:
      if (words[3] == NonSemanticShaderDebugInfo100DebugLine)
        set_line(translator, context.file(words[kFirst]), context.number(words[kFirst + 1]));
      break;
    case InstructionSet::hints:
      if (context.wants_hints()) translate_hint(translator, words);
      break;
    case InstructionSet::ignored: break;
  }
}

void call(Translator& translator, const Words& words) {
  Context& context = translator.context;
  const std::optional<Definition> definition = context.definition_of(words[2]);
  if (!definition) fail("the function '{}' is not defined", context.annotations.linkages().at(words[2]).name);
  const FunctionBody& callee = definition->context->get<FunctionBody>(definition->id);
  const uint32_t index = context.index_of(&callee, []() -> uint32_t { fail("a call is not allowed here"); });
  const std::span<const Id> ids = words.from(3);
  const std::vector<SpvType::Member>& parameters = callee.type->members;
  if (ids.size() != parameters.size()) fail("it passes {} arguments for {} parameters", ids.size(), parameters.size());
  translator.define(words, translator.call(Op::call, index, translator.operands(ids)));
}

std::vector<Handler> general_handlers() {
  const auto ignore = [](Translator&, const Words&) {};
  return {
      {OpNop, ignore},
      {OpAssumeTrueKHR, ignore},
      {OpLifetimeStart, ignore},
      {OpLifetimeStop, ignore},
      {OpExtInstWithForwardRefsKHR, ignore},
      {OpLine, [](Translator& t, const Words& words) { set_line(t, t.context.file(words[0]), words[1]); }},
      {OpNoLine, [](Translator& t, const Words&) { set_line(t, 0, 0); }},
      {OpExtInst, extended_instruction},
      {OpFunctionCall, call},
  };
}

auto all_handlers() {
  std::unordered_map<spv::Op, Translation> handlers;
  for (const auto family :
       {general_handlers, arithmetic_handlers, atomic_handlers, composite_handlers, conversion_handlers, copy_handlers,
        fragment_handlers, image_handlers, memory_handlers, pointer_handlers, subgroup_handlers, variable_handlers}) {
    for (Handler& handler : family()) handlers.emplace(handler.op, std::move(handler.translate));
  }
  return handlers;
}

}  // namespace

void Translator::translate(const Words& words) {
  static const auto kHandlers = all_handlers();
  const auto handler = kHandlers.find(words.op);
  if (handler == kHandlers.end()) fail("this instruction is not supported here");
  out.set_location({out.location().file, out.location().line, words.offset});
  // An exact operation may not be fused or reordered. OpDot is exempt from a kernel's ContractionOff, because OpenCL
  // lets a dot product be evaluated in any order.
  out.set_exact((context.progress.forbids_contraction && words.op != OpDot) ||
                (words.size() > 1 && context.annotations.has({words.result()}, spv::Decoration::NoContraction)));
  if (context.wants_hints()) hint_uniform_operands(*this, words);
  handler->second(*this, words);
  if (context.wants_hints()) mark_undefined_result(*this, words);
}

Translator Translator::evaluate(const AddressConstant& constant) {
  const bool was_exact = out.is_exact();
  if (constant_depth_ == kMaxTypeDepth)
    fail("constants nest deeper than the limit of {}, or in a cycle", kMaxTypeDepth);
  Translator inner(context, out);
  inner.constant_depth_ = constant_depth_ + 1;
  context.account_for(constant.operands.size());
  inner.translate({constant.op, constant.operands, out.location().offset});
  out.set_exact(was_exact);
  return inner;
}

Leaves Translator::append(Op op, const Leaves& inputs, std::span<const Type> results, const Attributes& attributes) {
  return exprs_of(out, out.append(op, values_of(inputs), results, attributes));
}

Leaves Translator::call(Op op, uint32_t function, const Leaves& arguments) {
  const Function& callee = context.shader.module.functions[function];
  return append(op, arguments, callee.types(callee.root().results), {.index = function});
}

Leaves Translator::operand(Id id) {
  if (const auto found = objects_.find(id); found != objects_.end()) {
    context.account_for(found->second.leaves.size() / 16);
    return found->second.leaves;
  }
  if (is_pointer(id)) return value_of(*this, pointer(id));
  if (const auto* address = context.find<AddressConstant>(id)) return evaluate(*address).operand(id);
  const Constant& constant = context.get<Constant>(id);
  const std::vector<Type> types = constant.type->leaf_types();
  context.account_for(types.size());
  Leaves leaves;
  for (size_t i = 0; i < types.size(); ++i) leaves.push_back(expr(out.constant(types[i], constant.leaves[i])));
  if (constant.is_undef && context.wants_hints()) mark_as_undef(*this, leaves);
  return leaves;
}

Leaves Translator::operands(std::span<const Id> ids) {
  Leaves leaves;
  for (const Id id : ids) std::ranges::copy(operand(id), std::back_inserter(leaves));
  return leaves;
}

Expr Translator::scalar(Id id) {
  const Leaves leaves = operand(id);
  if (leaves.size() != 1) fail("id {} is not a scalar", id);
  return leaves[0];
}

maths::Matrix Translator::matrix(Id id) {
  const Leaves leaves = operand(id);
  const SpvType& type = type_of(id);
  const bool is_matrix = type.kind == SpvType::Kind::matrix;
  if (!is_matrix && type.kind != SpvType::Kind::vector) fail("id {} is not a vector or a matrix", id);
  const size_t rows = is_matrix ? type.element->count : type.count;
  return {rows, leaves.size() / rows, [&](size_t row, size_t column) { return leaves[(column * rows) + row]; }};
}

const SpvType& Translator::type_of(Id id) {
  if (const auto* address = context.find<AddressConstant>(id)) return *address->type;
  const auto found = objects_.find(id);
  return found != objects_.end() ? *found->second.type : *context.get<Constant>(id).type;
}

Pointer Translator::pointer(Id id) {
  if (const auto found = pointers_.find(id); found != pointers_.end()) return found->second;
  const auto* address = objects_.contains(id) ? nullptr : context.find<AddressConstant>(id);
  if (address != nullptr) return evaluate(*address).pointer(id);
  return is_pointer(id) ? pointer_to_global(*this, id) : pointer_from(*this, type_of(id), operand(id));
}

void Translator::define(const Words& words, Leaves leaves) {
  const SpvType& type = result_type(words);
  if (!std::ranges::equal(leaves, type.leaf_types(), {}, &Expr::type)) fail("its result and operand types disagree");
  context.account_for(leaves.size());
  if (!objects_.try_emplace(words.result(), Object{&type, std::move(leaves)}).second) {
    fail("id {} is defined twice", words.result());
  }
}

void Translator::define_pointer(const Words& words, Pointer pointer) {
  pointer.array_stride = result_type(words).array_stride;
  if (!pointers_.try_emplace(words.result(), std::move(pointer)).second) fail("id {} is defined twice", words.result());
}

void define_componentwise(Translator& translator, const Words& words, size_t first, const Formula& formula) {
  const SpvType& type = translator.result_type(words);
  std::vector<Leaves> operands;
  for (const Id id : words.from(first, 1)) {
    operands.push_back(translator.operand(id));
    const size_t size = operands.back().size();
    if (size != type.leaves && size != 1) fail("id {} has {} components where {} are needed", id, size, type.leaves);
  }
  Leaves results;
  for (const Type leaf : type.leaf_types()) {
    Components components{.result = leaf};
    for (const Leaves& operand : operands) components.operands.push_back(operand[results.size() % operand.size()]);
    results.push_back(formula(components));
  }
  translator.define(words, results);
}

Formula operation(Op op) {
  return [op](const Components& c) {
    const Signature& signature = info(op).signature;
    if (signature.result && signature.result->primed) return c[0].convert(op, c.result);
    if (signature.operand_count == 1) return c[0].apply(op);
    return signature.operand_count == 2 ? c[0].apply(op, c[1]) : c[0].apply(op, c[1], c[2]);
  };
}

}  // namespace lanewise::spirv
