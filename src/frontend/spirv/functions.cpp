// Function signatures, the order of functions, and what runs before the entry point.

#include "frontend/spirv/functions.h"

#include <algorithm>

#include "frontend/spirv/memory.h"
#include "frontend/spirv/structurizer.h"
#include "ir/limits.h"

namespace lanewise::spirv {
namespace {

void bind_parameters(Translator& translator, const FunctionBody& body) {
  auto next = translator.out.function().root().parameters.begin();
  size_t count = 0;
  for (const Words& words : body.instructions) {
    if (words.op != spv::Op::OpFunctionParameter) continue;
    translator.context.current = &words;
    const SpvType& type = translator.result_type(words);
    if (count == body.type->members.size() || body.type->members[count].type != &type) {
      fail("it does not match the function's type");
    }
    ++count;
    Leaves leaves;
    for (size_t i = type.leaf_types().size(); i > 0; --i) leaves.push_back(translator.expr(*next++));
    translator.define(words, leaves);
  }
}

// The invocations share the work. Shared memory can only be initialised to zero.
void clear_shared(Translator& translator, const Pointer& pointer) {
  Builder& out = translator.out;
  const auto size = static_cast<uint32_t>(pointer.layout.type->packed_size);
  const Type word = size % 4 == 0 ? Type::i32 : Type::i8;
  const Instruction& loop = out.begin_loop(std::array<Value, 1>{translator.query(Op::local_index) * byte_size(word)});
  const Expr offset = translator.expr(loop.parameters[0]);
  out.begin_if(size <= offset);
  out.emit_break(loop);
  out.end();
  out.store(base_of(translator, pointer), offset, std::array{out.constant(word, 0)}, {.space = Space::shared});
  const uint32_t invocations = translator.context.shader.module.interface.invocations();
  out.emit_continue(std::array<Value, 1>{offset + (invocations * byte_size(word))});
  out.end();
}

void initialize_globals(Translator& translator) {
  bool cleared_shared = false;
  for (const Id id : translator.context.global_variables) {
    const GlobalVariable& variable = translator.context.get<GlobalVariable>(id);
    if (!variable.initializer) continue;
    if (variable.pointer_type->storage == spv::StorageClass::Private) {
      store(translator, translator.pointer(id), translator.operand(*variable.initializer));
    } else if (variable.pointer_type->storage == spv::StorageClass::Workgroup) {
      clear_shared(translator, translator.pointer(id));
      cleared_shared = true;
    }
  }
  if (cleared_shared) {
    translator.out.append(Op::barrier, {}, {}, {.scope = Scope::workgroup, .ordering = Ordering::acq_rel});
  }
}

void translate_function(Context& context, Id id, std::vector<Id>& callers) {
  auto& body = context.get<FunctionBody>(id);
  if (body.index) return;
  if (std::ranges::find(callers, id) != callers.end()) fail("recursion is not allowed");
  if (callers.size() == kMaxCallDepth) fail("calls nest deeper than the limit of {}", kMaxCallDepth);
  callers.push_back(id);
  for (const Words& words : body.instructions) {
    context.current = &words;
    if (words.op == spv::Op::OpFunctionCall) translate_function(context, words[2], callers);
  }
  callers.pop_back();

  std::vector<Type> parameters;
  for (const SpvType::Member& parameter : body.type->members) {
    const std::vector<Type> types = parameter.type->leaf_types();
    context.account_for(types.size());
    parameters.insert(parameters.end(), types.begin(), types.end());
  }
  const std::string name = context.annotations.name({id});
  Builder out(name.empty() ? fmt::format("function{}", id) : name, parameters, body.type->element->leaf_types());
  Translator translator(context, out);
  bind_parameters(translator, body);
  if (callers.empty()) initialize_globals(translator);
  translate_blocks(translator, body.instructions);
  std::vector<Function>& functions = context.shader.module.functions;
  body.index = static_cast<uint32_t>(functions.size());
  functions.push_back(out.finish());
}

}  // namespace

void translate_entry_point(Context& context, Id function) {
  const SpvType& type = *context.get<FunctionBody>(function).type;
  if (!type.members.empty() || type.element->kind != SpvType::Kind::void_) {
    fail("an entry point can have no parameters and no result");
  }
  std::vector<Id> callers;
  translate_function(context, function, callers);
}

}  // namespace lanewise::spirv
