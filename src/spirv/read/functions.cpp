// Handles function signatures, the order of functions, and the code that runs before the entry point.

#include "spirv/read/functions.h"

#include <algorithm>

#include "ir/limits.h"
#include "spirv/read/control_flow.h"
#include "spirv/read/instructions/memory.h"
#include "spirv/read/instructions/ports.h"
#include "spirv/read/instructions/workgroups.h"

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
    if (!translator.context.annotations.has(words.result(), spv::FunctionParameterAttribute::ByVal)) {
      translator.define(words, leaves);
      continue;
    }
    const Pointer original = pointer_from(translator, type, leaves);
    const SpvType& pointee = *type.element;
    const Pointer copy = add_local(translator, pointee, translator.context.annotations.name({words.result()}));
    copy_bytes(translator, copy, original, translator.i32(static_cast<uint32_t>(pointee.packed_size)),
               pointee.packed_alignment);
    translator.define_pointer(words, copy);
  }
}

// Fills a shared variable with zeros, which is the only initialiser that it may have. The invocations divide the work
// among them.
void clear_shared(Translator& translator, const Pointer& pointer) {
  Builder& out = translator.out;
  const auto size = static_cast<uint32_t>(pointer.layout.type->packed_size);
  const Type word = size % 4 == 0 ? Type::i32 : Type::i8;
  const uint32_t step = translator.context.shader.module.interface.invocations() * byte_size(word);
  emit_counted_loop(translator.query(Op::local_index) * byte_size(word), translator.i32(size), step, [&](Expr offset) {
    out.store(base_of(translator, pointer), offset, std::array{out.constant(word, 0)}, {.space = Space::shared});
  });
}

void initialize_globals(Translator& translator) {
  bool cleared_shared = false;
  for (const Id id : translator.context.global_variables) {
    const GlobalVariable& variable = translator.context.get<GlobalVariable>(id);
    if (!variable.initializer || translator.context.tables.contains(id)) continue;
    if (variable.pointer_type->storage == spv::StorageClass::Private || is_port(translator.context, id)) {
      store(translator, translator.pointer(id), translator.operand(*variable.initializer));
    } else if (variable.pointer_type->storage == spv::StorageClass::Workgroup) {
      clear_shared(translator, translator.pointer(id));
      cleared_shared = true;
    }
  }
  if (cleared_shared) emit_workgroup_barrier(translator.out);
}

// Translates the functions that this body calls. An undefined callee is skipped here, and is refused later at its call,
// so that the error names the line.
void translate_callees(Context& context, const FunctionBody& body) {
  Location line;
  for (const Words& words : body.instructions) {
    context.current = &words;
    if (words.op == spv::Op::OpLine) line = {context.file(words[0]), words[1]};
    if (words.op != spv::Op::OpFunctionCall) continue;
    context.progress.line = line;
    if (const std::optional<Definition> callee = context.definition_of(words[2])) {
      translate_function(*callee->context, callee->id);
    }
    context.progress.line = {};
  }
}

uint32_t add_function(Context& context, Id id, const FunctionBody& body) {
  std::vector<const void*>& callers = context.progress.unfinished;
  const std::string name = context.annotations.name({id});
  if (std::ranges::count(callers, &body) != 0)
    fail("recursion is not allowed{}", name.empty() ? "" : fmt::format(", and '{}' calls itself", name));
  if (callers.size() >= kMaxCallDepth) fail("calls nest deeper than the limit of {}", kMaxCallDepth);
  callers.push_back(&body);
  translate_callees(context, body);

  std::vector<Type> parameters;
  for (const SpvType::Member& parameter : body.type->members) {
    const std::vector<Type> types = parameter.type->leaf_types();
    context.account_for(types.size());
    parameters.insert(parameters.end(), types.begin(), types.end());
  }
  Builder out(name.empty() ? fmt::format("function{}", id) : name, parameters, body.type->element->leaf_types());
  Translator translator(context, out);
  bind_parameters(translator, body);
  if (callers.size() == 1 && !context.is_kernel) initialize_globals(translator);
  translate_blocks(translator, body.instructions);
  callers.pop_back();
  context.progress.line = {};
  context.shader.module.functions.push_back(out.finish());
  return static_cast<uint32_t>(context.shader.module.functions.size() - 1);
}

}  // namespace

uint32_t translate_function(Context& context, Id function) {
  const auto& body = context.get<FunctionBody>(function);
  return context.index_of(&body, [&] { return add_function(context, function, body); });
}

void translate_shader(Context& context, Id function) {
  const SpvType& type = *context.get<FunctionBody>(function).type;
  if (!type.members.empty() || type.element->kind != SpvType::Kind::void_) {
    fail("an entry point can have no parameters and no result");
  }
  translate_function(context, function);
  if (context.shader.module.interface.is_graphics()) wrap_entry_point(context);
}

}  // namespace lanewise::spirv
