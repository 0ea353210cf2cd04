// Translates pointers as values, which are passed, selected, stored and compared.
//
// A kernel's pointer is one `ptr`, and a shader's physical pointer is its address as an integer. A pointer to an image
// or a sampler is represented by what it points to, which cannot change. Any other pointer is a base and an offset.

#include "spirv/read/instructions/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

// A constant offset below this limit stays in Pointer::offset, and a larger one is added to the base. The limit leaves
// room in 32 bits to add the displacement of each scalar in the value that is accessed.
constexpr Bits kLargestKeptOffset = 1 << 30;

Expr address_of(Translator& translator, const Pointer& pointer) {
  if (translator.context.is_kernel) return value_of(translator, pointer)[0].as_integer();
  const Expr base = translator.expr(base_of(translator, pointer)).as(Type::i64);
  return base + translator.expr(pointer.offset).resize_unsigned(Type::i64);
}

Expr on_addresses(Op op, Translator& translator, const Words& words) {
  const Expr first = address_of(translator, translator.pointer(words[2]));
  return first.apply(op, address_of(translator, translator.pointer(words[3])));
}

void difference(Translator& translator, const Words& words) {
  const auto stride = static_cast<double>(translator.pointer(words[2]).stride());
  translator.define(words, on_addresses(Op::isub, translator, words)
                               .apply(Op::sdiv, stride)
                               .resize_signed(translator.result_type(words).scalar.type));
}

void convert(Translator& translator, const Words& words) {
  const Type result = translator.result_type(words).scalar.type;
  translator.define(
      words, translator.scalar(words[2]).as_integer().resize_unsigned(integer_type(bit_width(result))).as(result));
}

// Changes the type that a pointer points to. If its storage class is already known, that is kept, even in a cast to
// Generic.
void cast(Translator& translator, const Words& words) {
  const SpvType& type = translator.result_type(words);
  if (type.kind != SpvType::Kind::pointer || type.element == nullptr) fail("its result is not a pointer");
  Pointer pointer = translator.pointer(words[2]);
  pointer.layout = {type.element};
  if (pointer.storage == Storage::Generic) pointer.storage = type.storage;
  translator.define_pointer(words, pointer);
}

void bitcast(Translator& translator, const Words& words) {
  const SpvType& type = translator.result_type(words);
  if (translator.context.is_kernel && type.kind == SpvType::Kind::pointer && translator.is_pointer(words[2])) {
    cast(translator, words);
  } else {
    translator.define(words, reinterpret(translator.operand(words[2]), type.scalar.type));
  }
}

Expr points_into(Expr pointer, Space space) {
  return pointer.with(pointer.builder().emit(Op::points_into, {pointer}, {.index = static_cast<uint32_t>(space)}));
}

void cast_if_there(Translator& translator, const Words& words) {
  const Expr pointer = translator.scalar(words[2]);
  const Expr is_there = points_into(pointer, space_of(words.as<Storage>(3)));
  translator.define(words, select(is_there, pointer, pointer.bits(0)));
}

void memory_semantics(Translator& translator, const Words& words) {
  using Mask = spv::MemorySemanticsMask;
  const Expr is_shared = points_into(translator.scalar(words[2]), Space::shared);
  translator.define(words, select(is_shared, translator.i32(static_cast<uint32_t>(Mask::WorkgroupMemory)),
                                  translator.i32(static_cast<uint32_t>(Mask::CrossWorkgroupMemory))));
}

}  // namespace

Pointer pointer_from(Translator& translator, const SpvType& type, const Leaves& leaves) {
  if (type.kind != SpvType::Kind::pointer || type.element == nullptr) fail("an operand is not a pointer");
  Pointer pointer{type.storage, {type.element, has_explicit_layout(type.storage)}, translator.i32(0)};
  pointer.array_stride = type.array_stride;
  // A pointer that has been a value no longer shows the decorations of what it points into, so it assumes the worst.
  pointer.layout.traits.is_aliased = true;
  pointer.layout.traits.is_volatile = translator.context.volatiles.may_hide_behind(type);
  if (type.storage == Storage::UniformConstant) {
    pointer.handles = leaves;
  } else if (type.storage == Storage::PhysicalStorageBuffer || type.is_of_kernel) {
    pointer.base = leaves[0].as(Type::ptr);
  } else {
    pointer.base = leaves[0];
    pointer.offset = leaves[1];
  }
  return pointer;
}

Leaves value_of(Translator& translator, const Pointer& pointer) {
  if (pointer.storage == Storage::UniformConstant) return load(translator, pointer);
  if (pointer.storage == Storage::PhysicalStorageBuffer) return {address_of(translator, pointer)};
  const Expr base = translator.expr(base_of(translator, pointer));
  if (!translator.context.is_kernel) return {base, translator.expr(pointer.offset)};
  if (translator.out.function().constant(pointer.offset) == 0) return {base};
  return {base.apply(Op::advance, translator.expr(pointer.offset).resize_unsigned(Type::i64))};
}

Pointer as_pointer_to(Pointer pointer, Type scalar) {
  pointer.layout.type = &scalar_type(scalar);
  return pointer;
}

bool is_physical(const Translator& translator, const Pointer& pointer) {
  return pointer.base && (translator.context.is_kernel || pointer.storage == Storage::PhysicalStorageBuffer);
}

void advance_address(Translator& translator, Pointer& pointer, Expr distance) {
  // A small constant distance is added to the offset and not to the base, so that the access still names its variable
  // directly, and a private variable can become SSA values.
  const Function& function = translator.out.function();
  const Bits offset = function.constant(pointer.offset).value_or(kLargestKeptOffset);
  const Bits added = function.constant(distance).value_or(kLargestKeptOffset);
  if (added < kLargestKeptOffset && offset + added < kLargestKeptOffset) {
    pointer.offset = translator.i32(static_cast<uint32_t>(offset + added));
    return;
  }
  const Expr base = translator.expr(pointer.base ? *pointer.base : base_of(translator, pointer));
  pointer.base =
      translator.context.is_kernel ? base.apply(Op::advance, distance) : (base.as(Type::i64) + distance).as(Type::ptr);
}

void step_over_elements(Translator& translator, Pointer& pointer, Expr count) {
  const auto stride = static_cast<double>(pointer.stride());
  if (is_physical(translator, pointer)) {
    advance_address(translator, pointer, count.resize_signed(Type::i64) * stride);
  } else {
    pointer.offset = translator.expr(pointer.offset) + (count.resize_signed(Type::i32) * stride);
  }
}

std::vector<Handler> pointer_handlers() {
  return {
      {OpConvertPtrToU, convert},
      {OpConvertUToPtr, convert},
      {OpPtrEqual, [](Translator& t, const Words& words) { t.define(words, on_addresses(Op::ieq, t, words)); }},
      {OpPtrNotEqual, [](Translator& t, const Words& words) { t.define(words, on_addresses(Op::ine, t, words)); }},
      {OpBitcast, bitcast},
      {OpPtrCastToGeneric, cast},
      {OpGenericCastToPtr, cast},
      {OpGenericCastToPtrExplicit, cast_if_there},
      {OpGenericPtrMemSemantics, memory_semantics},
      {OpPtrDiff, difference},
  };
}

}  // namespace lanewise::spirv
