// Pointers as values: passed, selected, stored and compared.
//
// A physical pointer is its address. One to an image or a sampler stands for what it points to, which cannot change.
// Any other is a base and an offset.

#include "frontend/spirv/memory.h"

namespace lanewise::spirv {
namespace {

using enum spv::Op;
using Storage = spv::StorageClass;

Expr address_of(Translator& translator, const Pointer& pointer) {
  const Expr base = translator.expr(base_of(translator, pointer)).as(Type::i64);
  return base + translator.expr(pointer.offset).resize_unsigned(Type::i64);
}

Expr distance(Translator& translator, const Words& words) {
  const Expr first = address_of(translator, translator.pointer(words[2]));
  return first - address_of(translator, translator.pointer(words[3]));
}

void difference(Translator& translator, const Words& words) {
  const auto stride = static_cast<double>(translator.pointer(words[2]).stride());
  translator.define(
      words,
      distance(translator, words).apply(Op::sdiv, stride).resize_signed(translator.result_type(words).scalar.type));
}

void convert(Translator& translator, const Words& words) {
  translator.define(words, translator.scalar(words[2]).resize_unsigned(translator.result_type(words).scalar.type));
}

}  // namespace

Pointer pointer_from(Translator& translator, const SpvType& type, const Leaves& leaves) {
  if (type.kind != SpvType::Kind::pointer || type.element == nullptr) fail("an operand is not a pointer");
  Pointer pointer{type.storage, {type.element, has_explicit_layout(type.storage)}, translator.i32(0)};
  pointer.array_stride = type.array_stride;
  if (type.storage == Storage::UniformConstant) {
    pointer.handles = leaves;
  } else if (type.storage == Storage::PhysicalStorageBuffer) {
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
  return {translator.expr(base_of(translator, pointer)), translator.expr(pointer.offset)};
}

void step_over_elements(Translator& translator, Pointer& pointer, Expr count) {
  const auto stride = static_cast<double>(pointer.stride());
  if (pointer.storage == Storage::PhysicalStorageBuffer) {
    pointer.base = (address_of(translator, pointer) + (count.resize_signed(Type::i64) * stride)).as(Type::ptr);
    pointer.offset = translator.i32(0);
  } else {
    pointer.offset = translator.expr(pointer.offset) + (count.resize_signed(Type::i32) * stride);
  }
}

std::vector<Handler> pointer_handlers() {
  return {
      {OpConvertPtrToU, convert},
      {OpConvertUToPtr, convert},
      {OpPtrEqual, [](Translator& t, const Words& words) { t.define(words, equal(distance(t, words), 0)); }},
      {OpPtrNotEqual, [](Translator& t, const Words& words) { t.define(words, differs(distance(t, words), 0)); }},
      {OpPtrDiff, difference},
  };
}

}  // namespace lanewise::spirv
