// Variables, pointers, loads and stores.

#include "frontend/spirv/memory.h"

#include <algorithm>

#include "frontend/spirv/built_ins.h"
#include "frontend/spirv/reflect.h"
#include "frontend/spirv/stages.h"
#include "ir/limits.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

constexpr uint32_t kPastAnyBuffer = kMaxBufferBytes - 1;

Variable variable_for(const std::string& name, Space space, const SpvType& type) {
  const uint32_t limit =
      space == Space::shared ? kMaxSharedBytes : (space == Space::constant ? kMaxBufferBytes : kMaxPrivateBytes);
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
  if (translator.context.is_kernel) {
    pointer.offset = offset + (index.resize_signed(Type::i32) * step);
    return;
  }
  if (!translator.context.options.is_for_checking || step == 0) {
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

// The accesses that move one run. The IR's scalars are aligned, so those of a packed struct are moved in smaller units.
struct Transfer {
  Type unit;
  uint32_t count;
  Attributes attributes;

  Transfer(const Pointer& pointer, const Layout::Run& run) : unit(run.scalar.type), count(run.count) {
    if (run.offset >= kMaxBufferBytes) fail("it reaches past the largest possible buffer");
    const Space space = space_of(pointer.storage);
    attributes = {.displacement = static_cast<uint32_t>(run.offset),
                  .space = space,
                  .is_volatile = run.traits.is_volatile && space != Space::private_ && space != Space::constant};
    const SpvType& whole = *pointer.layout.type;
    const uint64_t misalignment = run.offset | (pointer.alignment != 0 ? pointer.alignment : whole.packed_alignment);
    if (whole.is_of_kernel && misalignment % byte_size(unit) != 0) {
      unit = integer_type(8U << std::countr_zero(misalignment));
      count *= byte_size(run.scalar.type) / byte_size(unit);
    }
  }

  void for_each_access(const std::invocable<uint32_t, uint32_t, const Attributes&> auto& access) const {
    for (uint32_t first = 0; first < count; first += kMaxAccessValues) {
      Attributes displaced = attributes;
      displaced.displacement += first * byte_size(unit);
      access(first, std::min(count - first, kMaxAccessValues), displaced);
    }
  }
};

Leaves load_built_in(Translator& translator, const Pointer& pointer, spv::BuiltIn built_in) {
  Leaves whole = read_built_in(translator, built_in);
  const SpvType& type = *pointer.layout.type;
  if (built_in == spv::BuiltIn::HelperInvocation) return whole;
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
  const Pointer pointer = add_local_variable(
      translator, *type.element, make_variable(translator.context, words.result(), Space::private_, *type.element));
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
    case Storage::Input:
    case Storage::Output:
    case Storage::Private: return Space::private_;
    case Storage::Workgroup: return Space::shared;
    case kConstantMemory:
    case Storage::PushConstant: return Space::constant;
    case Storage::Generic: return Space::generic;
    case Storage::CrossWorkgroup:
    case Storage::Uniform:
    case Storage::UniformConstant:
    case Storage::Image:
    case Storage::PhysicalStorageBuffer:
    case Storage::StorageBuffer: return Space::buffer;
    default: fail("the storage class {} is not supported here", name_of(storage));
  }
}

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

Pointer accessed(Translator& translator, const Words& words, size_t pointer_index, size_t operands_index) {
  using Mask = spv::MemoryAccessMask;
  const auto has_any = [&](Mask bits) {
    return words.size() > operands_index && (words[operands_index] & static_cast<uint32_t>(bits)) != 0;
  };
  Pointer pointer = translator.pointer(words[pointer_index]);
  pointer.layout.traits.is_volatile |= has_any(Mask::Volatile | Mask::MakePointerAvailable | Mask::MakePointerVisible);
  if (has_any(Mask::Aligned)) pointer.alignment = words[operands_index + 1];
  return pointer;
}

Pointer pointer_to_global(Translator& translator, Id id) {
  Context& context = translator.context;
  auto& variable = context.get<GlobalVariable>(id);
  const Storage storage = variable.pointer_type->storage;
  const SpvType& pointee = *variable.pointer_type->element;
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
    Transfer transfer(pointer, run);
    transfer.attributes.read_only = run.traits.read_only && transfer.attributes.space == Space::buffer;
    Leaves units;
    transfer.for_each_access([&](uint32_t /*first*/, uint32_t count, const Attributes& attributes) {
      for (const Value value :
           translator.out.append(Op::load, address, std::vector(count, transfer.unit), attributes)) {
        units.push_back(translator.expr(value));
      }
    });
    if (transfer.unit != run.scalar.type) units = reinterpret(units, run.scalar.type);
    leaves.insert(leaves.end(), units.begin(), units.end());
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
    const Transfer transfer(pointer, run);
    Leaves units(next, next + run.count);
    next += run.count;
    if (transfer.unit != run.scalar.type) units = reinterpret(units, transfer.unit);
    transfer.for_each_access([&](uint32_t first, uint32_t count, const Attributes& attributes) {
      const std::vector<Value> values(units.begin() + first, units.begin() + first + count);
      translator.out.store(base, pointer.offset, values, attributes);
    });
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
  };
}

}  // namespace lanewise::spirv
