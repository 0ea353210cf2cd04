#include "spirv/read/types.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"

namespace lanewise::spirv {
namespace {

using Kind = SpvType::Kind;

// Sizes are limited so that a product with any 32-bit count still fits in 64 bits.
uint64_t saturate(uint64_t size) { return std::min<uint64_t>(size, UINT32_MAX); }

constexpr uint32_t kHandleSize = 8;

std::vector<Type> handles_of(const SpvType& type) {
  if (type.kind != Kind::pointer) return std::vector(type.kind == Kind::sampled_image ? 2 : 1, Type::ptr);
  if (type.is_of_kernel) return {Type::ptr};
  if (type.storage == spv::StorageClass::PhysicalStorageBuffer) return {Type::i64};
  const bool is_opaque =
      type.storage == spv::StorageClass::UniformConstant && type.element != nullptr && !type.element->handles.empty();
  return is_opaque ? type.element->handles : std::vector{Type::ptr, Type::i32};
}

}  // namespace

void SpvType::complete() {
  const auto contain = [&](const SpvType& part) {
    if (!part.is_data()) fail("it holds something that is not data");
    if (part.leaves == 0 && part.is_sized && kind != Kind::struct_ && !is_of_kernel) fail("its elements are empty");
    if (!is_packed) packed_alignment = std::max(packed_alignment, part.packed_alignment);
    depth = std::max(depth, part.depth + 1);
    is_sized &= part.is_sized;
  };
  if (kind == Kind::scalar) {
    leaves = 1;
    packed_size = packed_alignment = byte_size(scalar.type);
  } else if (kind == Kind::struct_) {
    for (Member& member : members) {
      contain(*member.type);
      member.first_leaf = leaves;
      member.packed_offset = align_up<uint64_t>(packed_size, is_packed ? 1 : member.type->packed_alignment);
      leaves = saturate(leaves + member.type->leaves);
      packed_size = saturate(member.packed_offset + member.type->packed_size);
    }
    packed_size = saturate(align_up<uint64_t>(packed_size, packed_alignment));
  } else if (is_data() && !is_composite()) {
    handles = handles_of(*this);
    scalar = {handles[0]};
    leaves = handles.size();
    packed_alignment = kHandleSize;
    packed_size = leaves * kHandleSize;
  } else if (is_data()) {
    contain(*element);
    is_sized &= kind != Kind::runtime_array;
    scalar = element->scalar;
    leaves = saturate(element->leaves * count);
    packed_size = saturate(element->packed_size * count);
    if (is_of_kernel && kind == Kind::vector)
      packed_size = packed_alignment = std::bit_ceil(static_cast<uint32_t>(packed_size));
  }
  if (depth > kMaxTypeDepth) fail("types nest deeper than the limit of {}", kMaxTypeDepth);
}

std::vector<Type> SpvType::leaf_types() const {
  if (kind == Kind::void_) return {};
  if (!is_data() || !is_sized) fail("functions and unsized arrays cannot be values");
  if (leaves > kMaxLeaves) fail("a value exceeds the limit of {} scalars", kMaxLeaves);
  std::vector<Type> types;
  Layout{this}.for_each_run([&](const Layout::Run& run) { types.insert(types.end(), run.count, run.scalar.type); });
  return types;
}

const SpvType& scalar_type(Type type) {
  static const auto kTypes = [] {
    std::array<SpvType, kTypeNames.size()> types;
    for (size_t i = 0; i < types.size(); ++i) {
      types[i] = {.kind = Kind::scalar, .scalar = {static_cast<Type>(i)}};
      types[i].complete();
    }
    return types;
  }();
  return kTypes[static_cast<size_t>(type)];
}

Part part_of(const SpvType& whole, std::span<const uint32_t> indices) {
  Part part{&whole};
  for (const uint32_t index : indices) {
    const SpvType& type = *part.type;
    const size_t count = type.kind == Kind::struct_ ? type.members.size() : type.count;
    if (index >= count) fail("index {} is past the {} parts of its composite", index, count);
    part = type.kind == Kind::struct_ ? Part{type.members[index].type, part.first_leaf + type.members[index].first_leaf}
                                      : Part{type.element, part.first_leaf + (index * type.element->leaves)};
  }
  return part;
}

Layout Layout::element() const {
  if (type->element == nullptr || !type->is_composite()) fail("it indexes something that has no elements");
  Layout inner{type->element, is_explicit, traits};
  // Row-major order spreads out the components only of a matrix's columns, so it is dropped for an array of plain
  // vectors.
  if (type->is_array() && inner.type->kind == Kind::vector) inner.traits.row_major = false;
  return inner;
}

uint64_t Layout::stride() const {
  const uint64_t packed = element().type->packed_size;
  if (!is_explicit) return packed;
  if (type->is_array()) {
    if (type->array_stride == 0) fail("an array in a buffer has no ArrayStride");
    return type->array_stride;
  }
  if (type->kind == Kind::matrix && traits.matrix_stride == 0) fail("a matrix in a buffer has no MatrixStride");
  return (type->kind == Kind::matrix) != traits.row_major ? traits.matrix_stride : byte_size(type->scalar.type);
}

Layout Layout::member(uint32_t index) const {
  if (index >= type->members.size()) fail("a struct of {} members has no member {}", type->members.size(), index);
  Layout inner{type->members[index].type, is_explicit, type->members[index].traits};
  inner.traits.row_major &= inner.type->kind != Kind::vector;
  inner.traits.is_volatile |= traits.is_volatile;
  inner.traits.read_only |= traits.read_only;
  inner.traits.is_aliased |= traits.is_aliased;
  return inner;
}

uint64_t Layout::offset_of(uint32_t member) const {
  const SpvType::Member& about = type->members[member];
  if (!is_explicit) return about.packed_offset;
  if (!about.explicit_offset) fail("member {} of a struct in a buffer has no Offset", member);
  return *about.explicit_offset;
}

uint64_t Layout::extent() const {
  if (!type->is_composite()) return type->packed_size;
  if (type->kind != Kind::struct_) {
    return type->count == 0 ? 0 : saturate(((type->count - 1) * stride()) + element().extent());
  }
  if (type->members.empty()) return 0;
  uint32_t last = 0;
  for (uint32_t i = 1; i < type->members.size(); ++i) {
    if (offset_of(i) >= offset_of(last)) last = i;
  }
  return saturate(offset_of(last) + member(last).extent());
}

void Layout::for_each_run(const std::function<void(const Run&)>& action, uint64_t offset) const {
  if (type->leaves == 0) return;
  if (type->kind == Kind::scalar) {
    action({type->scalar, 1, offset, traits});
  } else if (!type->is_composite()) {
    for (uint64_t i = 0; i < type->leaves; ++i) action({{type->handles[i]}, 1, offset + (i * kHandleSize), traits});
  } else if (type->kind == Kind::struct_) {
    for (uint32_t i = 0; i < type->members.size(); ++i) member(i).for_each_run(action, offset + offset_of(i));
  } else if (type->kind == Kind::vector && stride() == type->element->packed_size) {
    action({type->scalar, type->count, offset, traits});
  } else {
    for (uint32_t i = 0; i < type->count; ++i) element().for_each_run(action, offset + (i * stride()));
  }
}

}  // namespace lanewise::spirv
