// An access chain becomes one byte offset, so a bounds check cannot see an index that strays from its array into the
// next member or row. Each index is therefore kept with the pointer, and given to the sanitizer where the pointer is
// used. An optimiser may move an access chain ahead of the test that guards its use, so the chain itself is too early.

#include "spirv/read/hints/hints.h"

namespace lanewise::spirv {
namespace {

bool is_whole_variable(const Translator& translator, const Pointer& pointer, const SpvType& array) {
  const Function& function = translator.out.function();
  const std::optional<uint32_t> variable = pointer.base ? function.variable(*pointer.base) : std::nullopt;
  return variable && function.constant(pointer.offset) == 0 &&
         translator.context.shader.module.variables[*variable].size == array.packed_size;
}

}  // namespace

void note_subscript(Translator& translator, Pointer& pointer, const SpvType& array, Expr index, bool is_last_member) {
  // LLVM's optimiser freely moves an index from one dimension of an array to another, so a kernel's access chains say
  // nothing of the source. The OpenCL C front end gives the real subscripts in instructions of their own.
  if (translator.context.is_kernel || array.kind == SpvType::Kind::runtime_array) return;
  // By a habit from C, an array of one element at the end of a buffer stands for an array of any length.
  const bool is_open_ended = is_last_member && array.count == 1 && pointer.layout.is_explicit;
  if (is_open_ended || known(index).value_or(array.count) < array.count) return;
  if (!is_whole_variable(translator, pointer, array)) pointer.subscripts.push_back({index, array.count});
}

void hint_subscript(Translator& translator, Expr index, Expr length) {
  const Expr wide = byte_size(index.type()) < 4 ? index.resize_signed(Type::i32) : index;
  const Expr is_harmless = translator.boolean(translator.context.language == Language::wgsl);
  add_hint(translator, Hint::subscript, {wide, length.resize_unsigned(wide.type()), is_harmless});
}

void hint_indices(Translator& translator, const Pointer& pointer) {
  for (const auto& [index, length] : pointer.subscripts)
    hint_subscript(translator, translator.expr(index), translator.i32(length));
  if (pointer.needs_uniform_element && pointer.element && pointer.resource &&
      !translator.out.function().constant(*pointer.element)) {
    add_hint(translator, Hint::descriptor_index,
             {translator.expr(*pointer.element), translator.i32(*pointer.resource)});
  }
}

}  // namespace lanewise::spirv
