// Variables, pointers, loads and stores.

#include "frontend/spirv/memory.h"

#include <algorithm>

#include "ir/limits.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

constexpr uint32_t kPastAnyBuffer = kMaxBufferBytes - 1;

Variable make_variable(const std::string& name, Space space, const SpvType& type) {
  const uint32_t limit = space == Space::shared ? kMaxSharedBytes : kMaxPrivateBytes;
  if (!type.is_data() || !type.is_sized) fail("variable '{}' has no fixed size", name);
  if (type.packed_size > limit) {
    fail("variable '{}' takes {} bytes; the limit of {} memory is {}", name, type.packed_size,
         kSpaceNames[static_cast<size_t>(space)], limit);
  }
  return {name, space, static_cast<uint32_t>(type.packed_size)};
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

Leaves load_handles(Translator& translator, const Pointer& pointer) {
  if (!pointer.resource) return pointer.handles;
  if (!pointer.element) fail("a whole array of images or samplers cannot be a value");
  Leaves handles;
  for (uint32_t i = 0; i < pointer.layout.type->leaves; ++i) {
    handles.push_back(
        translator.expr(translator.out.emit(Op::buffer, {*pointer.element}, {.index = *pointer.resource + i})));
  }
  return handles;
}

// SPIR-V reads an index as signed, but a negative one is out of bounds, and glslang means a uint8_t as unsigned.
void advance(Translator& translator, Pointer& pointer, Expr index, uint64_t stride) {
  const auto step = static_cast<uint32_t>(std::min<uint64_t>(stride, kPastAnyBuffer));
  const Expr offset = translator.expr(pointer.offset);
  if (!is_integer(index.type())) fail("an index is not an integer");
  if (!translator.context.options.saturate_offsets || step == 0) {
    pointer.offset = offset + (index.resize_unsigned(Type::i32) * step);
    return;
  }
  const Expr wide = index.type() == Type::i64 ? index : index.resize_unsigned(Type::i32);
  const uint32_t past_end = kMaxBufferBytes / step;
  const Expr limited = wide.apply(Op::umin, past_end).resize_unsigned(Type::i32);
  pointer.offset = (offset + (limited * step)).apply(Op::umin, kPastAnyBuffer);
}

void access_chain(Translator& translator, const Words& words) {
  Pointer pointer = translator.pointer(words[2]);
  const bool has_element = words.op == OpPtrAccessChain || words.op == OpInBoundsPtrAccessChain;
  if (has_element) step_over_elements(translator, pointer, translator.scalar(words[3]));
  for (const Id index : words.from(has_element ? 4 : 3)) {
    const Layout outer = pointer.layout;
    if (outer.type->kind == SpvType::Kind::struct_) {
      const uint32_t member = translator.context.number(index);
      pointer.layout = outer.member(member);
      advance(translator, pointer, translator.i32(1), outer.offset_of(member));
      continue;
    }
    pointer.layout = outer.element();
    if (pointer.resource && !pointer.element) {
      pointer.element = translator.scalar(index).resize_unsigned(Type::i32);
    } else {
      advance(translator, pointer, translator.scalar(index), outer.stride());
    }
  }
  translator.define_pointer(words, pointer);
}

// A pointer, with what the instruction's memory operands say of it.
Pointer accessed(Translator& translator, const Words& words, size_t pointer_index, size_t operands_index) {
  using Mask = spv::MemoryAccessMask;
  const auto seen_by_others =
      static_cast<uint32_t>(Mask::Volatile | Mask::MakePointerAvailable | Mask::MakePointerVisible);
  Pointer pointer = translator.pointer(words[pointer_index]);
  pointer.layout.traits.is_volatile |= words.size() > operands_index && (words[operands_index] & seen_by_others) != 0;
  return pointer;
}

Attributes attributes_of(const Pointer& pointer, const Layout::Run& run) {
  const Space space = space_of(pointer.storage);
  if (run.offset >= kMaxBufferBytes) fail("it reaches past the largest possible buffer");
  return {.displacement = static_cast<uint32_t>(run.offset),
          .space = space,
          .is_volatile = run.traits.is_volatile && (space == Space::buffer || space == Space::shared)};
}

Leaves load_built_in(Translator& translator, const Pointer& pointer, spv::BuiltIn built_in) {
  Leaves whole = read_built_in(translator, built_in);
  const SpvType& type = *pointer.layout.type;
  // The masks of SPV_KHR_shader_ballot, and some ids, may be declared with other widths.
  for (Expr& leaf : whole) leaf = leaf.resize_unsigned(type.scalar.type);
  if (type.leaves != 1 || whole.size() == 1) return whole;
  return {pick(whole, translator.expr(pointer.offset) / byte_size(type.scalar.type))};
}

void array_length(Translator& translator, const Words& words) {
  const Pointer pointer = translator.pointer(words[2]);
  if (!pointer.resource || !pointer.element) fail("its operand is not a buffer");
  const uint64_t stride = pointer.layout.member(words[3]).stride();
  const auto start = static_cast<double>(pointer.layout.offset_of(words[3]));
  const Expr size =
      translator.expr(translator.out.emit(Op::buffer_size, {*pointer.element}, {.index = *pointer.resource}));
  const Expr length = (size.apply(Op::umax, start) - start) / static_cast<double>(stride);
  translator.define(words, length.resize_unsigned(translator.result_type(words).scalar.type));
}

void local_variable(Translator& translator, const Words& words) {
  const SpvType& type = translator.result_type(words);
  if (type.kind != SpvType::Kind::pointer || type.element == nullptr) fail("its type is not a pointer");
  const Pointer pointer = add_local(translator, *type.element, translator.context.annotations.name({words.result()}));
  translator.define_pointer(words, pointer);
  if (words.size() > 3) store(translator, pointer, translator.operand(words[3]));
}

}  // namespace

bool has_explicit_layout(Storage storage) {
  return storage == Storage::Uniform || storage == Storage::StorageBuffer || storage == Storage::PushConstant ||
         storage == Storage::PhysicalStorageBuffer;
}

Space space_of(Storage storage) {
  switch (storage) {
    case Storage::Function:
    case Storage::Private: return Space::private_;
    case Storage::Workgroup: return Space::shared;
    case Storage::PushConstant: return Space::constant;
    case Storage::Uniform:
    case Storage::UniformConstant:
    case Storage::Image:
    case Storage::PhysicalStorageBuffer:
    case Storage::StorageBuffer: return Space::buffer;
    default: fail("the storage class {} is not supported here", name_of(storage));
  }
}

Pointer add_local(Translator& translator, const SpvType& type, const std::string& name) {
  Variable variable = make_variable(name, Space::private_, type);
  variable.is_local = true;
  const uint32_t index = translator.context.shader.module.add_variable(std::move(variable));
  return {Storage::Function, {&type}, translator.i32(0), translator.out.address(index)};
}

Pointer pointer_to_global(Translator& translator, Id id) {
  Context& context = translator.context;
  auto& variable = context.get<GlobalVariable>(id);
  const Storage storage = variable.pointer_type->storage;
  const SpvType& pointee = *variable.pointer_type->element;
  Pointer pointer{
      storage, {&pointee, has_explicit_layout(storage), traits_of(context.annotations, {id})}, translator.i32(0)};
  if (storage == Storage::Input) {
    const std::optional<uint32_t> built_in = context.annotations.find({id}, spv::Decoration::BuiltIn);
    if (!built_in) fail("the input '{}' is not a built-in", context.annotations.name({id}));
    pointer.built_in = static_cast<spv::BuiltIn>(*built_in);
  } else if (storage == Storage::PushConstant) {
    pointer.base = translator.query(Op::push_constants);
  } else if (space_of(storage) == Space::buffer) {
    if (!variable.index) variable.index = add_resource(context, id, pointee);
    pointer.resource = variable.index;
    if (!pointee.is_array()) pointer.element = translator.i32(0);
    pointer.layout.traits.read_only |= storage == Storage::Uniform && !block_of(variable).is_buffer_block;
  } else {
    if (!variable.index) {
      variable.index =
          context.shader.module.add_variable(make_variable(context.annotations.name({id}), space_of(storage), pointee));
    }
    pointer.base = translator.out.address(*variable.index);
  }
  return pointer;
}

Value base_of(Translator& translator, const Pointer& pointer) {
  if (pointer.base) return *pointer.base;
  if (!pointer.resource || !pointer.element) fail("an input, or a whole array of buffers, cannot be used this way");
  return translator.out.emit(Op::buffer, {*pointer.element}, {.index = *pointer.resource});
}

Leaves load(Translator& translator, const Pointer& pointer) {
  if (pointer.built_in) return load_built_in(translator, pointer, *pointer.built_in);
  if (pointer.storage == Storage::UniformConstant) return load_handles(translator, pointer);
  Leaves leaves;
  leaves.reserve(pointer.layout.type->leaf_types().size());
  const std::array address = {base_of(translator, pointer), pointer.offset};
  pointer.layout.for_each_run([&](const Layout::Run& run) {
    Attributes attributes = attributes_of(pointer, run);
    attributes.read_only = run.traits.read_only && attributes.space == Space::buffer;
    for (const Value value :
         translator.out.append(Op::load, address, std::vector(run.count, run.scalar.type), attributes)) {
      leaves.push_back(translator.expr(value));
    }
  });
  return leaves;
}

void store(Translator& translator, const Pointer& pointer, const Leaves& leaves) {
  if (!std::ranges::equal(leaves, pointer.layout.type->leaf_types(), {}, &Expr::type)) {
    fail("it stores a value of another type than the pointer's");
  }
  const Value base = base_of(translator, pointer);
  auto next = leaves.begin();
  pointer.layout.for_each_run([&](const Layout::Run& run) {
    translator.out.store(base, pointer.offset, std::vector<Value>(next, next + run.count), attributes_of(pointer, run));
    next += run.count;
  });
}

std::vector<Handler> memory_handlers() {
  return {
      {OpVariable, local_variable},
      {OpAccessChain, access_chain},
      {OpInBoundsAccessChain, access_chain},
      {OpPtrAccessChain, access_chain},
      {OpInBoundsPtrAccessChain, access_chain},
      {OpArrayLength, array_length},
      {OpLoad, [](Translator& t, const Words& words) { t.define(words, load(t, accessed(t, words, 2, 3))); }},
      {OpStore, [](Translator& t, const Words& words) { store(t, accessed(t, words, 0, 2), t.operand(words[1])); }},
      {OpCopyMemory,
       [](Translator& t, const Words& words) {
         const Leaves copied = load(t, accessed(t, words, 1, 2));
         store(t, accessed(t, words, 0, 2), copied);
       }},
  };
}

}  // namespace lanewise::spirv
