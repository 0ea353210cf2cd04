// Gives a variable its place in the module when it is first used: memory of its own, a resource, or a built-in.

#include <algorithm>

#include "ir/limits.h"
#include "spirv/read/instructions/memory.h"
#include "spirv/read/instructions/ports.h"
#include "spirv/read/reflect.h"

namespace lanewise::spirv {
namespace {

using Storage = spv::StorageClass;

Variable variable_for(const std::string& name, Space space, const SpvType& type) {
  const uint32_t limit =
      space == Space::shared ? kMaxSharedBytes : (space == Space::constant ? kMaxConstantBytes : kMaxPrivateBytes);
  if (!type.is_data() || !type.is_sized) fail("variable '{}' has no fixed size", name);
  if (type.packed_size > limit) {
    fail("variable '{}' takes {} bytes; the limit of {} memory is {}", name, type.packed_size,
         kSpaceNames[static_cast<size_t>(space)], limit);
  }
  return {.name = name,
          .space = space,
          .size = static_cast<uint32_t>(type.packed_size),
          .alignment = std::max(type.packed_alignment, kVariableAlignment)};
}

Pointer add_local_variable(Translator& translator, const SpvType& type, Variable variable) {
  variable.is_local = true;
  const uint32_t index = translator.context.shader.module.add_variable(std::move(variable));
  return {Storage::Function, {&type}, translator.i32(0), translator.out.address(index)};
}

uint32_t add_resource(Context& context, Id id, const SpvType& pointee) {
  const SpvType::Kind kind = pointee.is_array() ? pointee.element->kind : pointee.kind;
  const bool is_opaque = context.get<GlobalVariable>(id).pointer_type->storage == Storage::UniformConstant;
  const std::vector<std::string> names =
      is_opaque ? std::vector{context.annotations.name({id})} : names_of_buffer(context, id);
  Resource resource{.name = names.empty() ? "" : names[0], .count = pointee.is_array() ? pointee.count : 1};
  const std::optional<uint32_t> binding = context.annotations.find({id}, spv::Decoration::Binding);
  if (!binding) fail("'{}' has no binding", resource.name);
  if (resource.count > kMaxDescriptorsPerBinding)
    fail("'{}' exceeds the limit of {} descriptors", resource.name, kMaxDescriptorsPerBinding);
  if (is_opaque && kind < SpvType::Kind::image)
    fail("'{}' is not an image, a sampler, or one array of them", resource.name);
  resource.set = context.annotations.find({id}, spv::Decoration::DescriptorSet).value_or(0);
  resource.binding = *binding;
  std::vector<Resource>& resources = context.shader.module.interface.resources;
  const auto first = static_cast<uint32_t>(resources.size());
  const auto add = [&](Resource::Kind part) { resources.emplace_back(resource).kind = part; };
  if (kind != SpvType::Kind::sampler) add(is_opaque ? Resource::Kind::image : Resource::Kind::buffer);
  if (kind == SpvType::Kind::sampler || kind == SpvType::Kind::sampled_image) add(Resource::Kind::sampler);
  return first;
}

void local_variable(Translator& translator, const Words& words) {
  const SpvType& type = translator.result_type(words);
  if (type.kind != SpvType::Kind::pointer || type.element == nullptr) fail("its type is not a pointer");
  if (std::optional<Pointer> table = pointer_to_table(translator, words.result(), *type.element)) {
    translator.define_pointer(words, std::move(*table));
    return;
  }
  const Pointer pointer = add_local_variable(
      translator, *type.element, make_variable(translator.context, words.result(), Space::private_, *type.element));
  translator.define_pointer(words, pointer);
  if (words.size() > 3) {
    store(translator, pointer, translator.operand(words[3]));
  } else if (translator.context.wants_hints()) {
    translator.append(Op::lifetime_start, {translator.expr(base_of(translator, pointer))}, {});
  }
}

}  // namespace

Pointer add_local(Translator& translator, const SpvType& type, const std::string& name) {
  return add_local_variable(translator, type, variable_for(name, Space::private_, type));
}

Variable make_variable(Context& context, Id id, Space space, const SpvType& type) {
  Variable variable = variable_for(context.annotations.name({id}), space, type);
  const uint32_t declared = context.annotations.find({id}, spv::Decoration::Alignment).value_or(1);
  if (!std::has_single_bit(declared) || declared > kMaxAlignment)
    fail("an alignment of {} is not a power of two up to {}", declared, kMaxAlignment);
  variable.alignment = std::max(variable.alignment, declared);
  return variable;
}

Pointer pointer_to_global(Translator& translator, Id id) {
  Context& context = translator.context;
  auto& variable = context.get<GlobalVariable>(id);
  const Storage storage = variable.pointer_type->storage;
  const SpvType& pointee = *variable.pointer_type->element;
  if (std::optional<Pointer> table = pointer_to_table(translator, id, pointee)) return std::move(*table);
  Pointer pointer{
      storage, {&pointee, has_explicit_layout(storage), traits_of(context.annotations, {id})}, translator.i32(0)};
  const std::optional<uint32_t> built_in = context.annotations.find({id}, spv::Decoration::BuiltIn);
  // Early translators from LLVM put a kernel's built-ins in constant memory.
  if ((storage == Storage::Input && !is_port(context, id)) || (storage == kConstantMemory && built_in)) {
    if (!built_in) fail("the input '{}' is not a built-in", context.annotations.name({id}));
    pointer.storage = Storage::Input;
    pointer.built_in = static_cast<spv::BuiltIn>(*built_in);
  } else if (storage == Storage::Output && !is_port(context, id)) {
    fail("'{}' is an output, which only vertex and fragment shaders have", context.annotations.name({id}));
  } else if (storage == Storage::PushConstant) {
    pointer.base = translator.query(Op::push_constants);
  } else if (storage == kConstantMemory ||
             (context.is_kernel && context.annotations.has({id}, spv::Decoration::Constant))) {
    pointer.storage = kConstantMemory;
    pointer.base = translator.out.address(add_constant(context, id));
  } else if (storage == Storage::CrossWorkgroup) {
    fail("'{}' is a global variable at program scope; only constants are supported there",
         context.annotations.name({id}));
  } else if (space_of(storage) == Space::buffer) {
    pointer.resource = context.index_of(&variable, [&] { return add_resource(context, id, pointee); });
    if (!pointee.is_array()) pointer.element = translator.i32(0);
    pointer.layout.traits.read_only |= storage == Storage::Uniform && !block_of(variable).is_buffer_block;
  } else {
    pointer.base = translator.out.address(context.index_of(&variable, [&] {
      return context.shader.module.add_variable(make_variable(context, id, space_of(storage), pointee));
    }));
  }
  return pointer;
}

std::vector<Handler> variable_handlers() { return {{spv::Op::OpVariable, local_variable}}; }

}  // namespace lanewise::spirv
