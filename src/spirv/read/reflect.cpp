#include "spirv/read/reflect.h"

#include <algorithm>
#include <unordered_set>

#include "ir/limits.h"

namespace lanewise::spirv {
namespace {

using Kind = SpvType::Kind;

BindingInfo& add_binding(Context& context, Id id, std::vector<std::string> names) {
  return context.shader.reflection.bindings.emplace_back(
      context.annotations.find({id}, spv::Decoration::DescriptorSet).value_or(0),
      context.annotations.find({id}, spv::Decoration::Binding).value_or(0), std::move(names));
}

// Describes an image, a sampler, a combination of the two, or an array of those.
void reflect_opaque(Context& context, Id id, const SpvType& pointee) {
  const SpvType& type = pointee.is_array() ? *pointee.element : pointee;
  std::vector names = {context.annotations.name({id})};
  std::erase(names, "");
  BindingInfo& binding = add_binding(context, id, names);
  binding.has_sampler = type.kind != Kind::image;
  if (type.kind == Kind::image) binding.image = type.image;
  if (type.kind == Kind::sampled_image) binding.image = type.element->image;
}

// Slang puts each array of a buffer, and some blocks, into a struct that the source does not have.
bool is_slangs_wrapper(const SpvType& type) {
  return type.members.size() == 1 && (type.members[0].name == "__member0" || type.name.starts_with("_Array_") ||
                                      type.name.starts_with("_MatrixStorage_"));
}

// Flattens a type into members whose names are paths, such as `lights[2].colour`.
void add_members(std::vector<BlockMember>& members, const std::string& name, const Layout& layout, uint64_t offset) {
  constexpr size_t kMostMembers = 4096;
  const SpvType& type = *layout.type;
  const Layout element = type.is_array() ? layout.element() : layout;
  if (members.size() >= kMostMembers || type.leaves == 0) return;
  if (is_slangs_wrapper(type)) {
    add_members(members, name, layout.member(0), offset + layout.offset_of(0));
  } else if (type.kind == Kind::struct_) {
    for (uint32_t i = 0; i < type.members.size(); ++i)
      add_members(members, name + (name.empty() ? "" : ".") + type.members[i].name, layout.member(i),
                  offset + layout.offset_of(i));
  } else if (element.type->kind > Kind::matrix && type.is_array()) {
    for (uint32_t i = 0; i < type.count && members.size() < kMostMembers; ++i)
      add_members(members, fmt::format("{}[{}]", name, i), element, offset + (i * layout.stride()));
  } else {
    const uint32_t columns = element.type->kind == Kind::matrix ? element.type->count : 1;
    members.push_back({.name = name,
                       .scalar = element.type->scalar,
                       .offset = static_cast<uint32_t>(offset),
                       .rows = static_cast<uint32_t>(element.type->leaves / columns),
                       .columns = columns,
                       .matrix_stride = columns > 1 ? layout.traits.matrix_stride : 0,
                       .is_row_major = columns > 1 && layout.traits.row_major,
                       .count = type.is_array() ? type.count : 0,
                       .array_stride = type.is_array() ? type.array_stride : 0});
  }
}

// Lists the scalars of a value that starts at `offset`. Returns nothing if one of them reaches past `limit`.
std::optional<std::vector<ScalarField>> scalars_of(const Layout& layout, uint64_t offset, uint64_t limit) {
  std::vector<ScalarField> scalars;
  bool is_within = true;
  const auto add = [&](const Layout::Run& run) {
    const uint64_t size = byte_size(run.scalar.type);
    is_within &= run.offset + (run.count * size) <= limit;
    for (uint64_t i = 0; i < run.count; ++i)
      scalars.push_back({run.scalar, static_cast<uint32_t>(run.offset + (i * size))});
  };
  layout.for_each_run(add, offset);
  return is_within ? std::optional(scalars) : std::nullopt;
}

// If the block holds only an array, this describes one element. Otherwise it describes the whole block.
std::optional<Record> record_of_block(const SpvType& block) {
  Layout layout{&block, true};
  while (layout.type->members.size() == 1 && layout.offset_of(0) == 0) layout = layout.member(0);
  return layout.type->is_array() ? record_of(layout.element(), layout.stride()) : record_of(layout, layout.extent());
}

// Describes the memory that an address of this type points to. A pointer to anything but a block points into an array.
BindingInfo describe_pointee(const SpvType& pointer, const std::string& name) {
  const SpvType& pointee = *pointer.element;
  BindingInfo info{.names = {name, pointee.name}, .element = common_scalar(pointee)};
  if (!pointee.is_sized && !pointee.members.empty()) info.element = common_scalar(*pointee.members.back().type);
  std::erase(info.names, "");
  try {
    info.record =
        pointer.array_stride != 0 ? record_of({&pointee, true}, pointer.array_stride) : record_of_block(pointee);
  } catch (const InputError&) {
    // A type that the shader never accesses need not have a layout.
    info.record.reset();
  }
  return info;
}

// Describes all the memory that can be reached from a block by following device addresses.
void reflect_pointees(Context& context, const SpvType& block) {
  constexpr size_t kMostPointees = 4096;
  std::vector<BindingInfo>& pointees = context.shader.reflection.pointees;
  std::unordered_set<const SpvType*> seen;
  std::vector<const SpvType*> pending = {&block};
  while (context.shader.reflection.uses_addresses && !pending.empty() && pointees.size() < kMostPointees) {
    const SpvType* type = pending.back();
    pending.pop_back();
    if (!seen.insert(type).second) continue;
    if (type->element != nullptr) pending.push_back(type->element);
    for (const SpvType::Member& member : type->members) {
      const SpvType* inner = member.type;
      while (inner->is_array()) inner = inner->element;
      if (inner->kind == Kind::pointer && inner->element != nullptr)
        pointees.push_back(describe_pointee(*inner, member.name));
      pending.push_back(inner);
    }
  }
}

void reflect_buffer(Context& context, Id id) {
  const SpvType& block = block_of(context.get<GlobalVariable>(id));
  const bool ends_unsized = !block.members.empty() && !block.members.back().type->is_sized;
  BindingInfo& binding = add_binding(context, id, names_of_buffer(context, id));
  binding.fixed_size = static_cast<uint32_t>(Layout{&block, true}.extent());
  binding.element = common_scalar(ends_unsized ? *block.members.back().type : block);
  binding.record = record_of_block(block);
  reflect_pointees(context, block);
  binding.is_uniform =
      context.get<GlobalVariable>(id).pointer_type->storage == spv::StorageClass::Uniform && !block.is_buffer_block;
  if (binding.is_uniform) add_members(binding.members, context.annotations.name({id}), {&block, true}, 0);
}

void reflect_push_constants(Context& context, const SpvType& block) {
  const bool is_wrapped = is_slangs_wrapper(block) && block.members[0].type->kind == Kind::struct_;
  if (is_wrapped && block.members[0].explicit_offset == 0U)
    return reflect_push_constants(context, *block.members[0].type);
  const Layout layout{&block, true};
  if (layout.extent() > kMaxPushConstantBytes || block.leaves > kMaxPushConstantBytes) {
    fail("the push constants take {} bytes; the limit is {}", layout.extent(), kMaxPushConstantBytes);
  }
  reflect_pointees(context, block);
  for (uint32_t i = 0; i < block.members.size(); ++i) {
    context.shader.reflection.push_constants.push_back(
        reflect_push_constant(block.members[i].name, layout.member(i), layout.offset_of(i)));
  }
}

}  // namespace

std::optional<ScalarType> common_scalar(const SpvType& block) {
  std::optional<ScalarType> common;
  std::unordered_set<const SpvType*> seen;
  std::vector<const SpvType*> pending = {&block};
  while (!pending.empty()) {
    const SpvType* type = pending.back();
    pending.pop_back();
    if (!seen.insert(type).second) continue;
    if (!type->is_composite() && std::exchange(common, type->scalar).value_or(type->scalar) != type->scalar) {
      return std::nullopt;
    }
    if (type->is_composite() && type->element != nullptr) pending.push_back(type->element);
    for (const SpvType::Member& member : type->members) pending.push_back(member.type);
  }
  return common;
}

std::optional<Record> record_of(const Layout& layout, uint64_t stride) {
  constexpr uint64_t kMostScalars = 4096;
  const SpvType& type = *layout.type;
  if (!type.is_sized || type.leaves == 0 || type.leaves > kMostScalars) return std::nullopt;
  if (layout.extent() > stride || stride > kMaxBufferBytes) return std::nullopt;
  std::optional<std::vector<ScalarField>> scalars = scalars_of(layout, 0, stride);
  if (!scalars) return std::nullopt;
  std::ranges::sort(*scalars, {}, &ScalarField::offset);
  return Record{std::move(*scalars), static_cast<uint32_t>(stride)};
}

PushConstant reflect_push_constant(std::string name, const Layout& layout, uint64_t offset) {
  const uint32_t limit = layout.type->is_of_kernel ? kMaxArgumentBytes : kMaxPushConstantBytes;
  std::optional<std::vector<ScalarField>> scalars = scalars_of(layout, offset, limit);
  if (!scalars) fail("push constants overlap");
  return {std::move(name), std::move(*scalars)};
}

const SpvType& block_of(const GlobalVariable& variable) {
  const SpvType& pointee = *variable.pointer_type->element;
  const SpvType& block = pointee.is_array() ? *pointee.element : pointee;
  if (block.kind != Kind::struct_) fail("a buffer is not a struct or an array of structs");
  return block;
}

std::vector<std::string> names_of_buffer(Context& context, Id variable) {
  const SpvType& block = block_of(context.get<GlobalVariable>(variable));
  std::vector<std::string> names = {context.annotations.name({variable})};
  if (block.members.size() == 1 || !block.is_sized) names.push_back(block.members.back().name);
  names.push_back(block.name);
  std::erase(names, "");
  return names;
}

void reflect_variable(Context& context, Id variable) {
  const GlobalVariable& about = context.get<GlobalVariable>(variable);
  switch (about.pointer_type->storage) {
    case spv::StorageClass::Uniform:
    case spv::StorageClass::StorageBuffer: reflect_buffer(context, variable); break;
    case spv::StorageClass::UniformConstant: reflect_opaque(context, variable, *about.pointer_type->element); break;
    case spv::StorageClass::PushConstant: reflect_push_constants(context, block_of(about)); break;
    default: break;
  }
}

}  // namespace lanewise::spirv
